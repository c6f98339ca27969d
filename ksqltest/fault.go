package ksqltest

import "github.com/ksqldiff/ksqldiff/internal/ast"

// Fault is a way for a request to go wrong.
type Fault int

// From FailPartWay on, a fault strikes one statement of a valid request: the last that it
// can, or the one that [Fault.At] picks. Those before it have run. But for FailPartWay,
// a request with no such statement is let through.
const (
	// NoFault lets the request through.
	NoFault Fault = iota
	// FailBefore answers 500 before anything has run.
	FailBefore
	// LoseReply runs the request, and then closes the connection with no reply.
	LoseReply
	// FailPartWay answers 500 in place of a statement that changes something. A read
	// just fails.
	FailPartWay
	// Fenced answers a command with the 500 that means another client sent one just then.
	Fenced
	// Denied answers the CREATE of a stream or table with 403, as a Kafka ACL does.
	Denied
	// SlowClose lets a TERMINATE, or the DROP of a stream or table, take effect and then
	// block. Commands time out, from the next statement on, until one later request has
	// been turned away or three have been answered. A dropped query stays listed that long.
	SlowClose

	faultKinds
)

// At returns the fault that strikes the nth of the statements that f can strike. It counts
// from 0 and wraps around, so a random number will do.
func (f Fault) At(n int) Fault { return f.kind() + faultKinds*Fault(max(n, 0)%(1<<24)+1) }

func (f Fault) kind() Fault { return f % faultKinds }

// Inject has hook choose the fault of each request before it runs; nil clears
// it. Calls never overlap. The hook may cancel a context, and the request still
// runs. It may call the server's methods, but for Close, and must not send the
// server a request.
func (s *Server) Inject(hook func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// target returns the index of the statement that the fault strikes, or -1.
func (f Fault) target(statements []statement) int {
	var targets []int
	for i, s := range statements {
		if f.canStrike(s) {
			targets = append(targets, i)
		}
	}
	switch {
	case targets == nil:
		return -1
	case f == f.kind():
		return targets[len(targets)-1]
	}
	return targets[int(f/faultKinds-1)%len(targets)]
}

func (f Fault) canStrike(s statement) bool {
	switch f.kind() {
	case FailPartWay:
		return s.changes()
	case Fenced:
		return s.isCommand()
	case Denied:
		return s.Kind.CreatesSource()
	case SlowClose:
		return s.Kind == ast.Terminate || s.Kind == ast.DropStream || s.Kind == ast.DropTable
	}
	return false
}

func injectedFailure() *refusal { return notWritten("ksqltest injected a fault.") }

func notWritten(cause string) *refusal {
	return refuse(codeServerError, "Could not write the statement into the command topic.\nCaused by: %s", cause)
}

// slowClose is a command that has not finished. It lasts for a number of requests and
// not for a time, so that a test is quick and repeatable.
type slowClose struct {
	requests int // that it has yet to outlast
	// owner is the request that has started it, and queries are those that it is stopping.
	owner   *session
	queries map[string]query
}

// runUnder runs a statement in the live world. fault is NoFault unless it strikes here.
func (w *world) runUnder(fault Fault, s statement, in *session) (entity, *refusal) {
	if w.closing.owner != nil && s.isCommand() && !in.outsider {
		if w.closing.owner != in {
			w.closing = slowClose{}
		}
		return entity{}, notWritten("Timeout while waiting for command topic consumer to process command topic")
	}
	switch fault.kind() {
	case FailPartWay:
		return entity{}, injectedFailure()
	case Fenced:
		return entity{}, notWritten("There is a newer producer with the same ID which fences the current one.")
	case Denied:
		return entity{}, refuse(codeForbidden, "Authorization denied to Write on the topic of %s", s.Text())
	case SlowClose:
		w.closing = slowClose{requests: 3, owner: in, queries: map[string]query{}}
	}
	return w.run(s, in)
}

// age counts a request against a slow close.
func (c *slowClose) age(by *session) {
	if c.owner == nil || c.owner == by {
		return
	}
	c.requests--
	if c.requests == 0 {
		*c = slowClose{}
	}
}
