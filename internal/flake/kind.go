package flake

import "strings"

// cue lists the lower-case phrases that show a kind.
type cue struct {
	kind    Kind
	phrases []string
}

// fatalCues are what a runtime or the system says as it ends a test. They decide
// wherever they stand in the output, and earlier ones explain later ones.
var fatalCues = []cue{
	{Race, []string{"warning: data race", "threadsanitizer:", "race detected during", "fatal error: concurrent map"}},
	{Timeout, []string{
		"panic: test timed out", "test killed with quit", "test killed: ran too long", "all goroutines are asleep",
		"***timeout", "+ timeout +",
	}},
	{Resource, []string{
		"fatal error: runtime: out of memory", "fatal error: out of memory", "oomkilled", "heap out of memory",
		"std::bad_alloc",
	}},
	{Crash, []string{
		"addresssanitizer:", "memorysanitizer:", "fatal python error", "sigsegv", "segmentation fault", "segfault",
		"sigabrt", "sigbus", "sigill", "sigfpe", "core dumped", "terminate called", "double free or",
		"has overflowed its stack", "***exception",
	}},
}

// cues are tried in order on the lines that state the failure. A cause comes
// before its symptom: a connection that timed out is a network failure.
var cues = []cue{
	{Resource, []string{
		"too many open files", "emfile", "address already in use", "address in use", "eaddrinuse", "bindexception",
		"port is already", "addrinuse", "only one usage of each socket", "no space left", "enospc", "disk quota",
		"out of memory", "outofmemory", "memoryerror", "cannot allocate memory", "enomem", "allowed memory size",
		"resource temporarily unavailable", "resourceexhausted", "unable to create native thread", "can't start new thread",
		"used by another process", "text file busy", "resource busy", "ebusy", "database is locked", "too many connections",
		"too many clients", "signal: killed", "exit code 137", "alloc_failed", "directory not empty", "enotempty",
		"failed to allocate", "paging file is too small", "already in use", "failed to bind", "not enough space",
		"not enough memory", "insufficient memory", "insufficient system resources", "disk full", "disk is full",
		"no buffer space",
	}},
	{Race, []string{
		"data race", "race condition", "concurrentmodification", "concurrent map", "changed size during iteration",
		"collection was modified", "deadlock detected", "deadlock found", "send on closed channel",
		"close of closed channel", "staleelementreference", "stale element reference", "the object has been modified",
	}},
	{Network, []string{
		"econnreset", "econnrefused", "econnaborted", "etimedout", "enotfound ", "eai_again", "ehostunreach", "enetunreach",
		"epipe", "connection refused", "connection reset", "connection aborted", "connection closed",
		"connection timed out", "connect timed out", "connectionrefused", "connectionreset", "connectionerror",
		"connectexception", "connecttimeout", "connecterror", "socketexception", "socket hang up", "broken pipe",
		"brokenpipe", "no such host", "unknownhost", "name resolution", "name or service not known", "getaddrinfo",
		"could not resolve host", "network is unreachable", "no route to host", "dial tcp", "read tcp", "write tcp",
		"tls handshake", "sslerror", "sslexception", "sslhandshake", "urlerror", "httperror", "http error",
		"max retries exceeded", "remotedisconnected", "remote end closed", "bad gateway", "service unavailable",
		"gateway time", "too many requests", "net::err_", "ns_error_net", "ns_error_connection", "ns_error_unknown_host",
		"fetch failed", "failed to fetch", "network error", "networkerror", "httprequestexception", "forcibly closed",
		"closed network connection", "failed to connect", "could not connect", "unable to connect", "incompleteread",
		"nohttpresponse",
	}},
	{Timeout, []string{
		"timed out", "timedout", "timeouterror", "timeoutexception", "timeoutexpired", "timeout::error", "exceeded timeout",
		"timeout of ", "timeout exceeded", "timeout after", "timeout waiting", "timeout while", "timeout reached",
		"timeout expired", "timeout >", "timeout (", "(timeout)", "timeout:", ": timeout", "timeout - ", "timeout occurred",
		"deadline exceeded", "deadlineexceeded", "deadline has elapsed", "deadline_exceeded", "did not complete within",
		"not invoked within", "not fulfilled within", "never satisfied", "execution expired", "took too long", "time limit",
		"maximum execution time", "did not finish", "running for over", "no matching message after",
	}},
	{Tolerance, []string{
		"tolerance", "not almost equal", "are not close", "not close to", "to be close to", "tobecloseto", "allclose",
		"approx(", "mismatched elements", "max absolute difference", "which exceeds", "withinabs", "withinrel",
		"max difference between", "relative error", "decimal places", " places (", "assert_relative_eq",
		"assert_abs_diff_eq", "assert_approx_eq", "rtol=", "atol=", "±", " +/- ",
	}},
	{Crash, []string{
		"panic: ", "test panicked", "fatal error", "crashed", "node down", "access violation", "accessviolation",
		"stack overflow", "stackoverflow", "bus error", "illegal instruction", "subprocess aborted", "child aborted",
		"killed by signal", "terminated by signal", "exit code 139", "exit code 134", "0xc0000005", "exited unexpectedly",
		"terminated without properly", "check failed:", "process died",
	}},
	{Order, []string{
		"already registered", "already been registered", "already defined", "duplicate metrics collector", "flag redefined",
		"already been declared", "already initialized", "has leaked into another example", "order dependent",
		"order-dependent",
	}},
}

// firstCue returns the first kind that lower-case text shows, and the phrase that shows it.
func firstCue(table []cue, lower string) (Kind, string) {
	for _, c := range table {
		for _, phrase := range c.phrases {
			if strings.Contains(lower, phrase) {
				return c.kind, phrase
			}
		}
	}
	return "", ""
}
