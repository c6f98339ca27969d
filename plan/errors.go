package plan

import (
	"errors"
	"fmt"

	"github.com/ksqldiff/ksqldiff/internal/route"
)

// Why there is no plan. Test for these with [errors.Is]. An error joins one for
// each obstacle, and those with a place in the scripts hold a *syntax.Error.
var (
	// ErrEmpty means that the scripts define nothing, as when a path is wrong.
	ErrEmpty = errors.New("the scripts define nothing")
	// ErrNewTopic means that an existing topic is in the way of a statement.
	ErrNewTopic = errors.New("a topic is in the way")
	// ErrUndecided means that it is not known what an object needs.
	ErrUndecided = errors.New("undecided")
	// ErrInTheWay means that an object would have to go that was not asked to.
	ErrInTheWay = errors.New("another object is in the way")
	// ErrInvalid means that a server would refuse a statement of the scripts.
	ErrInvalid = errors.New("invalid definition")
	// ErrNotFound means that an object to taint or to remove is not there.
	ErrNotFound = errors.New("no such object")
)

// obstacle reads as its detail, and matches its kind too.
type obstacle struct{ kind, detail error }

func (o obstacle) Error() string   { return o.detail.Error() }
func (o obstacle) Unwrap() []error { return []error{o.kind, o.detail} }

func (p *planner) stop(kind error, format string, args ...any) {
	p.errs = append(p.errs, obstacle{kind, fmt.Errorf(format, args...)})
}

func (p *planner) stopAt(o *route.Object, kind error, format string, args ...any) {
	statement := o.New.Statement
	p.errs = append(p.errs, obstacle{kind, statement.File.Errorf(statement.Span.Start, format, args...)})
}
