package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/ksqldiff/ksqldiff/deps"
	"github.com/ksqldiff/ksqldiff/plan"
)

var actionColors = map[deps.Action]color.Attribute{
	deps.Create: color.FgGreen, deps.Seed: color.FgGreen, deps.Replace: color.FgYellow, deps.Restart: color.FgYellow,
	deps.Terminate: color.FgRed, deps.Drop: color.FgRed,
}

// Plan prints a plan for a terminal.
func (s Style) Plan(w io.Writer, p *plan.Plan) {
	line := func(attribute color.Attribute, format string, args ...any) {
		fmt.Fprintf(w, "   %s\n", s.Paint(attribute, Visible(fmt.Sprintf(format, args...))))
	}
	for i, step := range p.Steps {
		fmt.Fprintf(w, "%d. %s: %s\n", i+1, s.Paint(actionColors[step.Action], Visible(step.String())),
			Visible(step.Reason))
		for _, change := range step.Changes {
			sides := slices.DeleteFunc([]string{change.Old, change.New}, func(text string) bool { return text == "" })
			line(color.FgCyan, "@ %s %s: %s", change.Path, change.Action, strings.Join(sides, " => "))
		}
		for _, key := range slices.Sorted(maps.Keys(step.Settings)) {
			line(color.Faint, "with %s = %s", key, step.Settings[key])
		}
		line(color.Bold, "%s", step.SQL)
		for _, hazard := range step.Hazards {
			line(color.FgYellow, "! %s: %s", hazard.Code, hazard.Message)
		}
		fmt.Fprintln(w)
	}
	for _, notice := range p.Notices {
		fmt.Fprintf(w, "%s %s\n", s.Paint(color.Faint, "notice:"), Visible(notice.String()))
	}
	var codes []string
	for _, code := range p.Hazards() {
		codes = append(codes, string(code))
	}
	switch {
	case len(p.Steps) == 0:
		fmt.Fprintln(w, "No changes.")
	case codes == nil:
		fmt.Fprintf(w, "%s, no hazards.\n", Count(len(p.Steps), "step"))
	default:
		fmt.Fprintf(w, "%s. Applying needs --allow %s\n", Count(len(p.Steps), "step"), strings.Join(codes, ","))
	}
}
