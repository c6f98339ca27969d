package render

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/plan"
)

// Review is all that is known of the changes since a revision.
type Review struct {
	Base     string
	Problems []check.Problem
	// Report is nil if the scripts cannot be read, and Plan if there is none.
	Report *diff.Report
	Plan   *plan.Plan
	// Obstacles says why there is no plan, where no problem does.
	Obstacles []string
	// Refused holds the hazards that are not allowed.
	Refused []diff.Hazard
	Caveat  string
}

// Hazards returns those of the report, and any more that the plan has.
func (r *Review) Hazards() (all []diff.Hazard) {
	type sort struct {
		code   diff.HazardCode
		object identity.Key
	}
	seen := map[sort]bool{}
	for i := 0; r.Report != nil && i < len(r.Report.Objects); i++ {
		for _, h := range r.Report.Objects[i].Hazards {
			all, seen[sort{h.Code, h.Object}] = append(all, h), true
		}
	}
	for i := 0; r.Plan != nil && i < len(r.Plan.Steps); i++ {
		for _, h := range r.Plan.Steps[i].Hazards {
			if !seen[sort{h.Code, h.Object}] {
				all = append(all, h)
			}
		}
	}
	return all
}

// objections returns, in short, why the changes are not safe to merge.
func (r *Review) objections() (all []string) {
	if errors := countErrors(r.Problems); errors > 0 {
		all = append(all, Count(errors, "error"))
	}
	if r.Report != nil && slices.ContainsFunc(r.Report.Objects, func(o diff.Object) bool { return o.Verdict == diff.NewTopic }) {
		all = append(all, "a change needs a new topic")
	} else if len(r.Obstacles) > 0 {
		all = append(all, "there is no plan")
	}
	if len(r.Refused) > 0 {
		all = append(all, Count(len(r.Refused), "risk")+" to accept")
	}
	return all
}

// IsSafe reports whether the changes can be merged.
func (r *Review) IsSafe() bool { return r.objections() == nil }

// Write prints the review as a comment for a pull request.
func (r *Review) Write(w *bufio.Writer) {
	if r.IsSafe() {
		fmt.Fprintln(w, "## KSQL: safe to merge")
	} else {
		fmt.Fprintf(w, "## KSQL: not safe to merge (%s)\n", strings.Join(r.objections(), "; "))
	}
	switch {
	case r.Report == nil:
	case summary(r.Report) == "same":
		fmt.Fprintf(w, "\nNo definition has changed since %s.\n", code(r.Base))
	default:
		fmt.Fprintf(w, "\nSince %s: %s.\n", code(r.Base), prose(summary(r.Report)))
	}
	if r.Caveat != "" {
		fmt.Fprintf(w, "\n%s\n", prose(r.Caveat))
	}
	r.writeRisks(w)
	if len(r.Problems)+len(r.Obstacles) > 0 {
		fmt.Fprint(w, "\n### Problems\n\n")
	}
	for _, p := range r.Problems {
		fmt.Fprintf(w, "- **%s** %s: %s (%s)\n", p.Severity, code(p.Position.String()), prose(p.Message), code(p.Code))
	}
	for _, obstacle := range r.Obstacles {
		fmt.Fprintf(w, "- **no plan**: %s\n", prose(obstacle))
	}
	r.writeChanges(w)
	r.writeSteps(w)
}

func (r *Review) writeRisks(w *bufio.Writer) {
	hazards := r.Hazards()
	if hazards == nil {
		return
	}
	fmt.Fprint(w, "\n### Risks\n\n")
	refused, permits := map[diff.Hazard]bool{}, map[string]bool{}
	for _, h := range r.Refused {
		refused[h], permits[string(h.Code)+":"+ast.QuoteName(h.Object.Name)] = true, true
	}
	for _, h := range hazards {
		allowed := " (allowed)"
		if refused[h] {
			allowed = ""
		}
		fmt.Fprintf(w, "- **%s** on %s%s: %s\n", h.Code, code(h.Object.String()), allowed, prose(h.Message))
	}
	if len(permits) > 0 {
		fmt.Fprintf(w, "\nTo accept just these: %s\n",
			code("--allow "+strings.Join(slices.Sorted(maps.Keys(permits)), ",")))
	}
}

// writeChanges leaves out what stands above: hazards, problems, and the objects that have nothing else.
func (r *Review) writeChanges(w *bufio.Writer) {
	if r.Report == nil {
		return
	}
	var changed diff.Report
	for _, o := range r.Report.Objects {
		o.Problems = nil
		if o.Along == "" {
			o.Hazards = nil
		}
		if !isQuiet(o) {
			changed.Objects = append(changed.Objects, o)
		}
	}
	if changed.Objects != nil {
		fmt.Fprint(w, "\n### Changes\n")
		objects(w, "####", &changed, func(o diff.Object) []note {
			o.Hazards = nil
			return notes(o)
		})
	}
}

func (r *Review) writeSteps(w *bufio.Writer) {
	if r.Plan == nil || len(r.Plan.Steps) == 0 {
		return
	}
	fmt.Fprintf(w, "\n<details><summary>%s of <code>apply --prune</code></summary>\n\n```sql\n", Count(len(r.Plan.Steps), "step"))
	for _, step := range r.Plan.Steps { // each is one line that starts with a keyword, so none can close the fence
		for _, key := range slices.Sorted(maps.Keys(step.Settings)) {
			fmt.Fprintln(w, Visible("-- with "+key+" = "+step.Settings[key]))
		}
		fmt.Fprintln(w, Visible(step.SQL))
	}
	fmt.Fprint(w, "```\n\n</details>\n")
}
