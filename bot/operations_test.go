package bot_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/upload"
)

func TestAnInstallationAtItsRateLimitHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	quiet := w.sb.Install("globex").CreateRepo("till", sandbox.RepoOptions{Files: cartProject()})
	w.step()
	w.install.SetRateLimit(3)
	waiting := w.reportDiscount()
	served := quiet.OpenIssue(stranger, discountTitle, discountReport)
	w.step()
	w.contains(w.status(served), discountID)
	if len(waiting.AppComments()) > 0 {
		t.Fatalf("3 calls were enough:\n%s", w.sb.Calls())
	}

	w.install.SetRateLimit(5000)
	w.wait(time.Hour)
	w.contains(w.status(waiting), discountID)
	w.noJobIsSetAside()
}

func TestLogsNameTheDeliveryAndHoldNoSecret(t *testing.T) {
	t.Parallel()
	file, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	log := slog.New(slog.NewJSONHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug}))
	w := newWorld(t, scene{sweeps: true, log: log})
	w.sb.SetFaults(sandbox.Faults{Rate: 0.2, Kinds: []sandbox.Fault{sandbox.ServerError, sandbox.LostReply}})
	w.reportDiscount()
	token := w.token()
	w.upload(token, upload.Build{Commit: w.repo.Head(""), Branch: "main"}, w.cartReport(nil))
	w.days(1)

	logged, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	app := w.sb.Credentials()
	keyLine := strings.Split(string(app.PrivateKey), "\n")[2]
	w.contains(string(logged), `"msg":"action"`, `"delivery":"`, `"reason":"`)
	// An installation's token starts with ghs_, and a JWT with eyJ.
	w.lacks(string(logged), token, app.WebhookSecret, app.ClientSecret, keyLine, "ghs_", "eyJ")
}
