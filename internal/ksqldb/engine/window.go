package engine

import (
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
)

func (a *analysis) checkWindow(window *ast.Node) {
	size, _ := window.Size().InMilliseconds()
	advance, grace, retention := window.Child(ast.Advance), window.Child(ast.Grace), window.Child(ast.Retention)
	advanceMS, _ := advance.InMilliseconds()
	graceMS, _ := grace.InMilliseconds()
	if grace == nil && a.Tree.Op != ast.EmitFinal { // the default fills the window up to a day
		graceMS = max(ast.Days.Milliseconds()-size, 0)
	}
	retentionMS, fits := retention.InMilliseconds()
	switch {
	case !a.Grouped:
		a.refuse(finding.BadWindow, window, "a WINDOW needs GROUP BY")
	case a.Inputs[0].Source.IsTable():
		a.refuse(finding.BadWindow, window, "an aggregate over a table cannot have a WINDOW")
	case size <= 0:
		f := a.refuse(finding.BadWindow, window.Size(), "a window's size or gap is above 0")
		f.Warning = f.Warning || size == 0 && window.Op == ast.Session && release.AllowsZeroGap.Surely(a.world.Version)
	case advance != nil && (advanceMS <= 0 || advanceMS > size):
		a.refuse(finding.BadWindow, advance, "ADVANCE BY is above 0, and at most the SIZE")
	case graceMS < 0:
		a.refuse(finding.BadWindow, grace, "a GRACE PERIOD cannot be negative")
	case a.Tree.Op == ast.EmitFinal && setting.Get(a.Settings, setting.Suppress) == "false":
		a.refuse(finding.BadWindow, window, "a SET of '%s' has turned EMIT FINAL off", setting.Suppress)
	case retention != nil && fits && retentionMS < size+graceMS:
		f := a.refuse(finding.BadWindow, retention, "RETENTION must cover the window and its grace period")
		if grace == nil && a.Tree.Op != ast.EmitFinal {
			f.Fix = "without GRACE PERIOD those make up a day, so add one"
		}
	}
	// 0 MILLISECONDS is the default under EMIT FINAL. The server compares the amount and
	// the unit, so 0 SECONDS makes another plan.
	if a.Tree.Op == ast.EmitFinal && grace != nil && grace.Text() == "0" && grace.Op == ast.Milliseconds {
		window.Remove(func(n *ast.Node) bool { return n == grace })
	}
}

// setWindow gives the result's key its window: the query's own, or its source's.
func (a *analysis) setWindow() {
	switch first := a.Inputs[0].Source; {
	case a.window != nil:
		a.Source.Window.Type = a.window.Op
		if a.window.Op != ast.Session {
			a.Source.Window.SizeMS, _ = a.window.Size().InMilliseconds()
		}
		return
	case first != nil && !a.Grouped:
		a.Source.Window = first.Window
	}
	if a.Tree.Op == ast.EmitFinal {
		a.refuse(finding.BadWindow, a.Statement.Query(), "EMIT FINAL needs a WINDOW and GROUP BY")
	}
}
