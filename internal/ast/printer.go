package ast

import (
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Printer writes trees as KSQL on one line, with upper-case keywords, single
// spaces, and only the backticks and parentheses that are needed. What it
// writes parses back to an equal tree.
type Printer struct {
	// Version decides which words need backticks, and picks the older spelling
	// of what an old server writes differently.
	Version syntax.Version
}

// Append appends n, without a semicolon, to dst.
func (p Printer) Append(dst []byte, n *Node) []byte {
	switch {
	case n.Kind >= Null:
		return p.expression(dst, n, precOr)
	case n.Kind >= PrimitiveType:
		return p.dataType(dst, n)
	case n.Kind >= Select || n.Kind == Query:
		return p.clause(dst, n)
	case n.Kind >= Keyword:
		return p.part(dst, n)
	}
	return p.statement(dst, n)
}

// SQL returns a statement with its semicolon, as a server of that version reads it.
func (n *Node) SQL(version syntax.Version) string {
	return string(append(Printer{Version: version}.Append(nil, n), ';'))
}

var leadingWords = [...]string{
	CreateStream: "STREAM", CreateTable: "TABLE", CreateType: "TYPE", CreateConnector: "CONNECTOR",
	InsertInto: "INSERT INTO", InsertValues: "INSERT INTO", AlterStream: "ALTER STREAM", AlterTable: "ALTER TABLE",
	DropStream: "DROP STREAM", DropTable: "DROP TABLE", DropType: "DROP TYPE", DropConnector: "DROP CONNECTOR",
	Show: "SHOW", Describe: "DESCRIBE", Explain: "EXPLAIN", Print: "PRINT",
	Terminate: "TERMINATE", Pause: "PAUSE", Resume: "RESUME", Set: "SET", Unset: "UNSET",
	Define: "DEFINE", Undefine: "UNDEFINE", AlterSystem: "ALTER SYSTEM", RunScript: "RUN SCRIPT", Assert: "ASSERT",
}

func (p Printer) statement(dst []byte, n *Node) []byte {
	creates := n.Kind <= CreateConnector
	if creates {
		dst = append(dst, "CREATE "...)
		if n.Flags&OrReplace != 0 {
			dst = append(dst, "OR REPLACE "...)
		}
		if n.Flags&SourceFlag != 0 {
			dst = append(dst, "SOURCE "...)
		} else if n.Kind == CreateConnector {
			dst = append(dst, "SINK "...)
		}
	}
	dst = append(dst, leadingWords[n.Kind]...)
	if n.Flags&IfNotExists != 0 {
		dst = append(dst, " IF NOT EXISTS"...)
	} else if n.Flags&IfExists != 0 {
		dst = append(dst, " IF EXISTS"...)
	}
	if n.Kind < Show {
		dst = p.name(append(dst, ' '), n)
	}
	for child := n.first; child != nil; child = child.next {
		if child.Kind == AddedColumns {
			return p.statement(append(dst, ";\n"...), n.Alteration())
		}
		dst = append(dst, ' ')
		switch {
		case n.Kind == CreateConnector:
			dst = p.connectorProperties(dst, child)
		case n.Kind == CreateType || creates && child.Kind == Query:
			dst = p.Append(append(dst, "AS "...), child)
		case child.Kind == ColumnDef:
			dst = p.part(append(dst, "ADD COLUMN "...), child)
			if child.next != nil {
				dst = append(dst, ',')
			}
		case n.Kind == Describe && child.Kind == Name && child.text == "TABLES":
			dst = appendQuoted(dst, child.text, '`')
		default:
			dst = p.Append(dst, child)
		}
	}
	if n.Flags&DeleteTopic != 0 {
		dst = append(dst, " DELETE TOPIC"...)
	}
	return dst
}

// connectorProperties quotes every key, since a connector's keep their case.
func (p Printer) connectorProperties(dst []byte, n *Node) []byte {
	dst = append(dst, "WITH ("...)
	for property := n.first; property != nil; property = property.next {
		dst = append(appendQuoted(dst, property.text, '\''), '=')
		dst = p.Append(dst, property.first)
		if property.next != nil {
			dst = append(dst, ", "...)
		}
	}
	return append(dst, ')')
}

func (p Printer) part(dst []byte, n *Node) []byte {
	switch n.Kind {
	case Keyword:
		return append(dst, n.text...)
	case Name:
		return p.name(dst, n)
	case ColumnDef:
		dst = p.dataType(append(p.name(dst, n), ' '), n.first)
		if n.Op != 0 {
			dst = append(append(dst, ' '), n.Op.String()...)
		}
		if key := n.first.next; key != nil {
			dst = append(p.Append(append(dst, '('), key), ')')
		}
		return dst
	case Property:
		switch {
		case n.text == "":
			dst = append(dst, "''"...)
		case n.text == property.ValueSchemaName && !release.SchemaNames.In(p.Version):
			dst = append(dst, property.AvroSchemaName...)
		default:
			dst = p.name(dst, n)
		}
		return p.expression(append(dst, '='), n.first, precOr)
	case Values:
		return append(p.expressions(append(dst, "VALUES ("...), n.first, precConcat), ')')
	case Properties:
		dst = append(dst, "WITH "...)
	}
	dst = append(dst, '(')
	for child := n.first; child != nil; child = child.next {
		dst = p.part(dst, child)
		if child.next != nil {
			dst = append(dst, ", "...)
		}
	}
	return append(dst, ')')
}

func (p Printer) name(dst []byte, n *Node) []byte {
	if n.plain {
		return append(dst, n.text...)
	}
	return p.checkedName(dst, n.text)
}

func (p Printer) checkedName(dst []byte, name string) []byte {
	if kind, bare := bareWord(name); bare && !needsQuotes(p.Version, kind) {
		return append(dst, name...)
	}
	return appendQuoted(dst, name, '`')
}

func (p Printer) dataType(dst []byte, n *Node) []byte {
	switch n.Kind {
	case PrimitiveType:
		return append(dst, n.text...)
	case CustomType:
		return p.name(dst, n)
	case FieldDef:
		return p.dataType(append(p.name(dst, n), ' '), n.first)
	case DecimalType:
		return append(p.expressions(append(dst, "DECIMAL("...), n.first, precOr), ')')
	case ArrayType:
		dst = append(dst, "ARRAY<"...)
	case MapType:
		dst = append(dst, "MAP<"...)
	default:
		dst = append(dst, "STRUCT<"...)
		if n.first == nil {
			dst = append(dst, ' ') // "<>" is one token
		}
	}
	for child := n.first; child != nil; child = child.next {
		dst = p.dataType(dst, child)
		if child.next != nil {
			dst = append(dst, ", "...)
		}
	}
	return append(dst, '>')
}
