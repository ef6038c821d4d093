package sandbox

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Fault is a way for an API call to go wrong.
type Fault string

// The faults. A client on a manual clock waits out a limit only when the clock is moved.
const (
	ServerError    Fault = "server-error"    // 502, and nothing is done
	LostReply      Fault = "lost-reply"      // the work is done, then 502
	Timeout        Fault = "timeout"         // the work is done, then the connection stalls and drops
	LateWrite      Fault = "late-write"      // 502, and the work is left for LandLateWrites, 50 s later
	Forbidden      Fault = "forbidden"       // 403, and nothing is done
	NotFound       Fault = "not-found"       // 404, and nothing is done
	SecondaryLimit Fault = "secondary-limit" // 403 with Retry-After: 1
	UntimedLimit   Fault = "untimed-limit"   // a secondary limit with no Retry-After
	PrimaryLimit   Fault = "primary-limit"   // 403 with the hourly limit spent, until 2 s from now
)

const (
	defaultStall     = 50 * time.Millisecond
	lateBy           = 50 * time.Second
	primaryFaultSpan = 2 * time.Second
)

// Faults make a share of all API calls fail.
type Faults struct {
	Rate  float64       // from 0 to 1
	Kinds []Fault       // equally likely; default ServerError, LostReply, Timeout and SecondaryLimit
	Stall time.Duration // of a Timeout, unless the client gives up first; default 50 ms
}

type planned struct {
	fault          Fault
	method, suffix string
}

type faults struct {
	Faults
	random  *rand.Rand
	planned []planned
	// always holds the faults of FailAll, and late the calls whose work is still to be done.
	always []planned
	late   []lateCall
}

type lateCall struct {
	*call
	due time.Time
}

// SetFaults applies to calls from now on, drawing from the sandbox's seed.
func (s *Sandbox) SetFaults(f Faults) {
	defer s.lock()()
	if f.Kinds == nil {
		f.Kinds = []Fault{ServerError, LostReply, Timeout, SecondaryLimit}
	}
	s.faults.Faults = f
}

// FailNext makes one call fail: the next with this method whose Call.Route
// ends in suffix, such as "/comments". Call it again for more.
func (s *Sandbox) FailNext(fault Fault, method, suffix string) {
	defer s.lock()()
	s.faults.planned = append(s.faults.planned, plan(fault, method, suffix))
}

// FailAll is FailNext for every such call, until Recover.
func (s *Sandbox) FailAll(fault Fault, method, suffix string) {
	defer s.lock()()
	s.faults.always = append(s.faults.always, plan(fault, method, suffix))
}

// Recover ends what FailAll began.
func (s *Sandbox) Recover() {
	defer s.lock()()
	s.faults.always = nil
}

func plan(fault Fault, method, suffix string) planned {
	p := planned{fault, method, suffix}
	if !slices.ContainsFunc(routes(), p.matches) {
		misuse("no %s route ends in %q", method, suffix)
	}
	return p
}

// LandLateWrites does the work of each LateWrite whose time has come.
func (s *Sandbox) LandLateWrites() {
	defer s.lock()()
	for len(s.faults.late) > 0 && !s.now().Before(s.faults.late[0].due) {
		c := s.faults.late[0]
		s.faults.late = s.faults.late[1:]
		c.route.serve(c.call)
	}
}

func (p planned) matches(rt route) bool {
	return p.method == rt.method && strings.HasSuffix(rt.path, p.suffix)
}

func (f *faults) pick(rt route) Fault {
	for at, p := range f.planned {
		if p.matches(rt) {
			f.planned = slices.Delete(f.planned, at, at+1)
			return p.fault
		}
	}
	for _, p := range f.always {
		if p.matches(rt) {
			return p.fault
		}
	}
	if f.Rate > 0 && f.random.Float64() < f.Rate {
		return f.Kinds[f.random.IntN(len(f.Kinds))]
	}
	return ""
}

// refusal is the reply of a fault that comes before the work.
func (f Fault) refusal(now time.Time) reply {
	limited := refuse(http.StatusForbidden, "You have exceeded a secondary rate limit.")
	switch f {
	case ServerError:
		return refuse(http.StatusBadGateway, "Server Error")
	case Forbidden:
		return refuse(http.StatusForbidden, "Forbidden")
	case NotFound:
		return notFound()
	case SecondaryLimit:
		limited.header = http.Header{"Retry-After": {"1"}}
	case PrimaryLimit:
		limited = refuse(http.StatusForbidden, "API rate limit exceeded for installation")
		limited.header = http.Header{}
		quota{limit: 1, used: 1, reset: now.Add(primaryFaultSpan)}.report(limited.header)
	case UntimedLimit:
	default:
		return reply{}
	}
	return limited
}

// loseReply loses the reply to a call whose work is done, if that is the fault.
func (s *Sandbox) loseReply(f Fault, w http.ResponseWriter, req *http.Request) bool {
	if f == Timeout {
		unlock := s.lock()
		stall := cmp.Or(s.faults.Stall, defaultStall)
		unlock()
		select {
		case <-req.Context().Done():
		case <-time.After(stall):
		}
		panic(http.ErrAbortHandler)
	}
	if f == LostReply {
		clear(w.Header())
		http.Error(w, "<html>Bad Gateway</html>", http.StatusBadGateway)
	}
	return f == LostReply
}

// quota is an installation's hourly rate limit. With no limit, replies carry no such headers.
type quota struct {
	limit, used int
	reset       time.Time
}

// SetRateLimit allows the installation so many calls an hour, by the sandbox's clock. By default there is no limit.
func (in *Installation) SetRateLimit(calls int) {
	defer in.s.lock()()
	in.quota = quota{limit: calls}
}

func (q quota) spent(now time.Time) bool {
	return q.limit > 0 && now.Before(q.reset) && q.used >= q.limit
}

func (q *quota) charge(now time.Time, costs bool, h http.Header) {
	if q.limit == 0 {
		return
	}
	if !now.Before(q.reset) {
		q.used, q.reset = 0, now.Add(time.Hour)
	}
	if costs {
		q.used = min(q.used+1, q.limit)
	}
	q.report(h)
}

func (q quota) report(h http.Header) {
	h.Set("X-Ratelimit-Limit", strconv.Itoa(q.limit))
	h.Set("X-Ratelimit-Remaining", strconv.Itoa(q.limit-q.used))
	h.Set("X-Ratelimit-Reset", strconv.FormatInt(q.reset.Unix(), 10))
}
