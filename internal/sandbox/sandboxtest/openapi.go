package sandboxtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/testenv"
)

// folderVariable names the folder that .ci/install.d/openapi.sh fills.
const folderVariable = "FLAKETENDER_OPENAPI"

// apiDescription is GitHub's description of its API and webhooks.
type apiDescription struct{ api, webhooks *openapi3.T }

var loadOnce = sync.OnceValues(func() (*apiDescription, error) {
	// GitHub's own files fail Validate, so that is skipped.
	api, errAPI := openapi3.NewLoader().LoadFromFile(filepath.Join(os.Getenv(folderVariable), "api.json"))
	webhooks, errWebhooks := openapi3.NewLoader().LoadFromFile(filepath.Join(os.Getenv(folderVariable), "webhooks.json"))
	if err := errors.Join(errAPI, errWebhooks); err != nil {
		return nil, err
	}
	// "created" is typed as one time, though its own text asks for a range.
	api.Components.Parameters["created"].Value.Schema.Value.Format = ""
	// This list's own copy of "installation" wants each account to be both a user and an enterprise.
	installations := api.Paths.Value("/app/installations").Get.Responses.Status(http.StatusOK).Value
	installations.Content.Get("application/json").Schema.Value.Items = api.Components.Schemas["installation"]
	return &apiDescription{api, webhooks}, nil
})

// loadDescription reads the description, once for each process. Without it the test skips, or fails under CI.
func loadDescription(t testing.TB) *apiDescription {
	t.Helper()
	testenv.Variable(t, folderVariable)
	description, err := loadOnce()
	if errors.Is(err, os.ErrNotExist) {
		testenv.Missing(t, "GitHub's OpenAPI description (.ci/install.d/openapi.sh)")
	}
	if err != nil {
		t.Fatal(err)
	}
	return description
}

// checkExchange checks a request and its reply.
func (d *apiDescription) checkExchange(x sandbox.Exchange) error {
	if x.Route == sandbox.GraphQL {
		return nil
	}
	if err := d.exchangeFault(x); err != nil {
		return fmt.Errorf("%s %s (%d): %w", x.Request.Method, x.Request.URL.RequestURI(), x.Status, err)
	}
	return nil
}

func (d *apiDescription) exchangeFault(x sandbox.Exchange) error {
	item, method := d.api.Paths.Value(x.Route), x.Request.Method
	if item == nil || item.GetOperation(method) == nil {
		return fmt.Errorf("GitHub has no %s %s", method, x.Route)
	}
	// The route comes from the sandbox, as kin-openapi's routers miss parameters that hold slashes.
	route := &routers.Route{
		Spec: d.api, Path: x.Route, PathItem: item, Method: method, Operation: item.GetOperation(method),
	}
	brief := []openapi3.SchemaValidationOption{openapi3.DisableSchemaErrorDetails()}
	request := &openapi3filter.RequestValidationInput{
		Request: describedRequest(x), PathParams: pathParameters(x), Route: route,
		Options: &openapi3filter.Options{SkipSettingDefaults: true, SchemaValidationOptions: brief},
	}
	for name := range x.Request.URL.Query() {
		if route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("unknown query parameter %q", name)
		}
	}
	if err := openapi3filter.ValidateRequest(context.Background(), request); err != nil {
		return err
	}
	// The description lists only some of each endpoint's failures.
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: x.Status, Header: x.Header, Body: io.NopCloser(bytes.NewReader(x.Body)),
		Options: &openapi3filter.Options{
			IncludeResponseStatus: x.Status < http.StatusMultipleChoices, SchemaValidationOptions: brief,
		},
	})
}

// describedRequest copies a request, turning the libraries' two undescribed
// but accepted forms into the described ones.
func describedRequest(x sandbox.Exchange) *http.Request {
	body := x.RequestBody
	switch {
	case strings.HasSuffix(x.Route, "/labels") && bytes.HasPrefix(body, []byte("[")): // go-github's bare array
		body = fmt.Appendf(nil, `{"labels":%s}`, body)
	// ghinstallation's "no options"
	case strings.HasSuffix(x.Route, "/access_tokens") && string(bytes.TrimSpace(body)) == "null":
		body = []byte("{}")
	}
	req := x.Request.Clone(context.Background())
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return req
}

func pathParameters(x sandbox.Exchange) map[string]string {
	parameters := map[string]string{}
	for segment := range strings.SplitSeq(x.Route, "/") {
		if name, ok := strings.CutPrefix(strings.TrimSuffix(segment, "}"), "{"); ok {
			parameters[name] = x.Request.PathValue(name)
		}
	}
	if id := x.Request.PathValue("repository_id"); id != "" { // a rename's redirect, which is not described
		parameters["owner"], parameters["repo"] = id, id
	}
	return parameters
}

// checkWebhook checks a webhook's payload.
func (d *apiDescription) checkWebhook(w sandbox.Webhook) error {
	name := strings.ReplaceAll(strings.TrimSuffix(w.Event+"-"+w.Action, "-"), "_", "-")
	schema := d.webhooks.Components.Schemas["webhook-"+name]
	if schema == nil {
		return fmt.Errorf("GitHub has no webhook %s", name)
	}
	var payload any
	if err := json.Unmarshal(w.Body, &payload); err != nil {
		return fmt.Errorf("webhook %s: %w", name, err)
	}
	if err := schema.Value.VisitJSON(payload, openapi3.DisableSchemaErrorDetails()); err != nil {
		return fmt.Errorf("webhook %s: %w", name, err)
	}
	return nil
}
