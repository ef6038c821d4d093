package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/server"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: "Run the GitHub App. With no credentials, it prints a link that registers one.\n\n" +
			"The settings come from the environment:\n" + variableHelp(),
		Args: wantArgs(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.LoadServer(os.Getenv)
			if err != nil {
				return err
			}
			ctx, log := cmd.Context(), serverLog(cmd.ErrOrStderr(), settings)
			s, err := server.Start(ctx, server.Options{Settings: settings, Manifest: a.manifest, Log: log})
			if err != nil {
				return err
			}
			log.InfoContext(ctx, "listening", "url", s.URL(), "version", thisBuild().Version)
			if link := s.SetupLink(); link != "" {
				// Not logged: whoever has the link chooses the App.
				text := "\nThis server has no GitHub App yet. Open this link to register one:\n\n    " + link + "\n\n"
				err = a.print(cmd, map[string]string{"setup_url": link}, text)
			}
			if err == nil {
				err = s.Wait(ctx)
			}
			log.InfoContext(ctx, "draining", "timeout", settings.DrainTimeout.String())
			draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), settings.DrainTimeout)
			defer cancel()
			return errors.Join(err, s.Stop(draining))
		},
	}
}

func variableHelp() string {
	var help []byte
	for _, v := range config.ServerVariables() {
		if v.Default != "" {
			v.Name += "=" + v.Default
		}
		help = fmt.Appendf(help, "\n  %s\n      %s", v.Name, v.Meaning)
	}
	return string(help)
}

func serverLog(w io.Writer, settings config.Server) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.LogLevel}
	if settings.LogJSON {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
