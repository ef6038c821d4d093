package sandbox

import (
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Exchange is an API request and its reply.
type Exchange struct {
	Route       string // the path in GitHub's OpenAPI description
	Request     *http.Request
	RequestBody []byte
	Status      int
	Header      http.Header
	Body        []byte
}

// Call is a row of the log of API calls.
type Call struct {
	Method string
	Route  string // the path in GitHub's OpenAPI description
	Path   string
	Status int   // of the reply, even if that was lost
	Fault  Fault // if there was one
}

// Calls are API calls, oldest first.
type Calls []Call

// Calls returns the API calls since ResetCalls, without those that only got a token.
func (s *Sandbox) Calls() Calls {
	defer s.lock()()
	return slices.Clone(s.calls)
}

// ResetCalls empties the log of calls.
func (s *Sandbox) ResetCalls() {
	defer s.lock()()
	s.calls = nil
}

// Writes returns the calls other than GETs.
func (calls Calls) Writes() Calls {
	return slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return c.Method == http.MethodGet })
}

// String lists the calls, one a line.
func (calls Calls) String() string {
	var out strings.Builder
	for _, c := range calls {
		fmt.Fprintln(&out, strings.TrimSpace(fmt.Sprint(c.Method, " ", c.Path, " ", c.Status, " ", c.Fault)))
	}
	return out.String()
}

func (s *Sandbox) serve(rt route, w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return // the caller has gone
	}
	c := &call{Sandbox: s, Request: req, route: rt, query: req.URL.Query(), body: body, header: w.Header()}
	answer, fault := c.answer()

	x := Exchange{Route: rt.path, Request: req, RequestBody: body, Status: answer.status, Header: c.header}
	maps.Copy(x.Header, answer.header)
	if answer.body != nil {
		x.Body = encode(answer.body)
		x.Header.Set("Content-Type", "application/json; charset=utf-8")
	}
	if req.Method == http.MethodGet && x.Status == http.StatusOK {
		x.revalidate(s.options.PageSize < largestPage)
	}
	c.log(x.Status, fault)
	if s.options.OnExchange != nil {
		s.options.OnExchange(x)
	}
	if !s.loseReply(fault, w, req) {
		w.WriteHeader(x.Status)
		_, _ = w.Write(x.Body) // as above
	}
}

// answer does all of a request's work under the lock. The reply shares no
// memory that can change, so it is encoded outside.
func (c *call) answer() (reply, Fault) {
	defer c.lock()()
	c.header.Set("Date", c.now().Format(http.TimeFormat))
	fault := c.faults.pick(c.route)
	if refused := fault.refusal(c.now()); refused.failed() {
		c.who, _ = c.authenticate(c.Header.Get("Authorization"))
		return refused, fault
	}
	for _, check := range []func() reply{c.checkCaller, c.findRepo, c.findSubject} {
		if refused := check(); refused.failed() {
			return refused, fault
		}
	}
	if fault == LateWrite {
		c.faults.late = append(c.faults.late, lateCall{c, c.now().Add(lateBy)})
		return ServerError.refusal(c.now()), fault
	}
	return c.route.serve(c), fault
}

// revalidate sets the ETag and honours If-None-Match. The ETag covers the body
// alone, unless pages are so short that no client could tell a full one.
func (x *Exchange) revalidate(shortPages bool) {
	sum := fnv.New64a()
	sum.Write(x.Body)
	if shortPages {
		sum.Write([]byte(x.Header.Get("Link")))
	}
	etag := fmt.Sprintf(`W/"%x"`, sum.Sum64())
	x.Header.Set("Etag", etag)
	if x.Request.Header.Get("If-None-Match") == etag {
		x.Status, x.Body = http.StatusNotModified, nil
		x.Header.Del("Link")
	}
}

// log records the call and charges it to the rate limit.
func (c *call) log(status int, fault Fault) {
	defer c.lock()()
	path := strings.TrimPrefix(c.URL.Path, c.apiPrefix())
	row := Call{Method: c.Method, Route: c.route.path, Path: path, Status: status, Fault: fault}
	if in := c.who.installation; in != nil && fault == "" {
		in.quota.charge(c.now(), status != http.StatusNotModified, c.header)
	}
	if row.Route != tokenPath {
		c.calls = append(c.calls, row)
	}
}
