package ksqltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// refusal is the body of a reply that is not a 200. The first three digits of
// its code are the HTTP status.
type refusal struct {
	Type      string `json:"@type"`
	Code      int    `json:"error_code"`
	Message   string `json:"message"`
	Statement string `json:"statementText,omitempty"`
}

func (r *refusal) Error() string { return r.Message }

// The server's error codes.
const (
	codeBadRequest      = 40000
	codeBadStatement    = 40001
	codeNotFound        = 40400
	codeConflict        = 40900
	codeServerError     = 50000
	codeSequenceTimeout = 50301
)

const statementError = "statement_error"

func refuse(code int, format string, args ...any) *refusal {
	r := &refusal{Type: "generic_error", Code: code, Message: fmt.Sprintf(format, args...)}
	if code == codeBadStatement || code == codeServerError {
		r.Type = statementError
	}
	return r
}

func badRequest(format string, args ...any) *refusal {
	return refuse(codeBadRequest, format, args...)
}

func badStatement(format string, args ...any) *refusal {
	return refuse(codeBadStatement, format, args...)
}

func injectedFailure() *refusal {
	return refuse(codeServerError, "Could not write the statement into the command topic: ksqltest injected a fault.")
}

type requestBody struct {
	KSQL       string            `json:"ksql"`
	Properties map[string]scalar `json:"streamsProperties"`
	Variables  map[string]scalar `json:"sessionVariables"`
	Sequence   int64             `json:"commandSequenceNumber"`
}

// scalar is a JSON string, number or boolean as text.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

func texts(scalars map[string]scalar) map[string]string {
	if len(scalars) == 0 {
		return nil
	}
	plain := make(map[string]string, len(scalars))
	for key, value := range scalars {
		plain[key] = string(value)
	}
	return plain
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /ksql", endpoint(s, (*world).post))
	mux.Handle("GET /info", endpoint(s, func(w *world, _ requestBody, fail bool) (infoReply, *refusal) {
		if fail {
			return infoReply{}, injectedFailure()
		}
		return infoReply{wireInfo(w.info())}, nil
	}))
	return mux
}

// endpoint records a request, and answers it with the fault that the hook picks.
func endpoint[T any](s *Server, answer func(w *world, body requestBody, failPartWay bool) (T, *refusal)) http.HandlerFunc {
	return func(out http.ResponseWriter, in *http.Request) {
		var body requestBody
		if in.Method == http.MethodPost {
			if err := json.NewDecoder(http.MaxBytesReader(out, in.Body, syntax.MaxInputSize)).Decode(&body); err != nil {
				reply(out, body, badRequest("Invalid JSON in request: %v", err))
				return
			}
		}
		s.serving.Lock()
		defer s.serving.Unlock()
		fault := s.receive(Request{in.Method, in.URL.Path, body.KSQL, texts(body.Properties)})
		if fault == FailBefore {
			reply(out, body, injectedFailure())
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		result, refused := answer(s.world, body, fault == FailPartWay)
		if fault == LoseReply {
			panic(http.ErrAbortHandler) // net/http's way to close the connection
		}
		reply(out, result, refused)
	}
}

func (s *Server) receive(request Request) Fault {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	hook := s.hook
	s.mu.Unlock()
	if hook == nil {
		return NoFault
	}
	return hook(request)
}

// reply ignores a failed write, which means that the client has gone.
func reply[T any](out http.ResponseWriter, result T, refused *refusal) {
	out.Header().Set("Content-Type", "application/json")
	if refused == nil {
		_ = json.NewEncoder(out).Encode(result)
		return
	}
	out.WriteHeader(refused.Code / 100)
	_ = json.NewEncoder(out).Encode(refused)
}

func (w *world) post(body requestBody, failPartWay bool) ([]entity, *refusal) {
	if body.Sequence > w.sequence {
		return nil, refuse(codeSequenceTimeout,
			"Timed out while waiting for a previous command to execute. command sequence number: %d", body.Sequence)
	}
	if !release.CountsLeadingZero.In(w.Version) {
		body.Variables = nil
	}
	statements, refused := w.parse(body.KSQL, texts(body.Variables))
	if n := len(statements); n > 0 && !strings.HasSuffix(statements[n-1].typed, ";") {
		refused = badStatement("line %d:1: Syntax Error\nmissing ';' at '<EOF>'", 1+strings.Count(body.KSQL, "\n"))
	}
	if refused != nil {
		refused.Statement = body.KSQL // unmasked, as on a real server
		return nil, refused
	}
	return w.serve(statements, texts(body.Properties), failPartWay)
}
