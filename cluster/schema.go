package cluster

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// SQL writes the type as KSQL. It is not exact where the server left something
// out: a MAP's key type is written as STRING, and a DECIMAL of unknown precision
// as a custom type of that name, which parses but which no server knows.
func (s Schema) SQL() (text string, exact bool) {
	switch {
	case s.Type == "DECIMAL" && s.Precision > 0:
		return fmt.Sprintf("DECIMAL(%d, %d)", s.Precision, s.Scale), true
	case s.Type == "ARRAY" && s.Member != nil:
		member, exact := s.Member.SQL()
		return "ARRAY<" + member + ">", exact
	case s.Type == "MAP" && s.Member != nil:
		member, _ := s.Member.SQL()
		return "MAP<STRING, " + member + ">", false
	case s.Type == "STRUCT":
		exact = true
		fields := make([]string, len(s.Fields))
		for i, field := range s.Fields {
			member, memberExact := field.Schema.SQL()
			fields[i] = ast.QuoteName(field.Name) + " " + member
			exact = exact && memberExact
		}
		// With no space, "<>" would be read as an operator.
		return "STRUCT<" + cmp.Or(strings.Join(fields, ", "), " ") + ">", exact
	case s.Type == "DECIMAL" || s.Type == "ARRAY" || s.Type == "MAP" || s.Type == "" ||
		strings.Trim(s.Type, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "":
		// An edited snapshot must not be able to write statements.
		return ast.QuoteName(s.Type), false
	}
	return s.Type, true
}
