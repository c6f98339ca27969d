package ksqltest

import "fmt"

// refusal is the body of an error reply, from any of the three services. The first
// three digits of its code are the HTTP status.
type refusal struct {
	Type      string   `json:"@type,omitzero"`
	Code      int      `json:"error_code"`
	Message   string   `json:"message"`
	Statement string   `json:"statementText,omitzero"`
	Entities  []entity `json:"entities,omitzero"`
}

func (r *refusal) Error() string { return r.Message }

func (r *refusal) status() int {
	if r.Code < 1000 {
		return r.Code
	}
	return r.Code / 100
}

// The error codes of ksqlDB.
const (
	codeBadRequest      = 40000
	codeBadStatement    = 40001
	codeForbidden       = 40301
	codeNotFound        = 40400
	codeConflict        = 40900
	codeAssertFailed    = 41700
	codeServerError     = 50000
	codeSequenceTimeout = 50301
)

const statementError = "statement_error"

// serviceError is a refusal by Schema Registry or Kafka Connect.
func serviceError(code int, format string, args ...any) *refusal {
	return &refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// refuse is a refusal by ksqlDB, which never tells what has run before it.
func refuse(code int, format string, args ...any) *refusal {
	r := serviceError(code, format, args...)
	r.Type = "generic_error"
	if code == codeBadStatement || code == codeForbidden || code == codeServerError {
		r.Type, r.Entities = statementError, []entity{}
	}
	return r
}

func badRequest(format string, args ...any) *refusal { return refuse(codeBadRequest, format, args...) }

func badStatement(format string, args ...any) *refusal {
	return refuse(codeBadStatement, format, args...)
}

func unsupported() *refusal { return badStatement("ksqltest does not run this statement.") }
