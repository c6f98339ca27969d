package engine

import (
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
)

// refuseAsRecorded is refuse for what the oldest recorded server was seen to refuse too.
func (r resolver) refuseAsRecorded(code finding.Code, at *ast.Node, message string) *finding.Finding {
	f := r.refuse(code, at, "%s", message)
	if version := r.world.Version; release.OldestRecorded.In(version) && !release.RecordedChecks.In(version) {
		f.Warning = false
	}
	return f
}

// checkSmallDecimal checks a select item. Old servers count no leading zero, so the
// precision of a small number comes out below its scale.
func (r resolver) checkSmallDecimal(value *ast.Node) {
	if value.Kind == ast.Decimal && !release.CountsLeadingZero.In(r.world.Version) &&
		strings.HasPrefix(value.Text(), "0.00") && strings.Trim(value.Text(), "0.") != "" {
		r.refuseAsRecorded(finding.BadType, value, "this server finds no DECIMAL type for so small a number").
			Fix = "CAST it from a string"
	}
}
