package render

import (
	"bufio"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/engine"
)

// Schemas prints the columns of each source.
func Schemas(w *bufio.Writer, sources []*engine.Source) error {
	kinds := [...]string{engine.KeyColumn: " KEY", engine.HeaderColumn: " HEADER"}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, source := range sources {
		if i > 0 {
			fmt.Fprintln(table)
		}
		fmt.Fprintf(table, "%s %s\n", strings.ToUpper(string(source.Kind)), ast.QuoteName(source.Name))
		for _, column := range source.Columns {
			fmt.Fprintf(table, "  %s\t%s%s\n", Visible(ast.QuoteName(column.Name)),
				Visible(column.Type.String()), kinds[column.Kind])
		}
		if source.Partial {
			fmt.Fprintln(table, "  (not all of its columns or sources are known)")
		}
	}
	return table.Flush()
}
