package ast

//go:generate go run golang.org/x/tools/cmd/stringer@v0.38.0 -type Kind

// Kind says what a [Node] is. In the comments below, "text" is [Node.Text],
// children are listed in order, and brackets mark those that may be absent.
type Kind uint8

// Statements.
const (
	CreateStream    Kind = iota + 1 // text: name; [Columns] [Properties] [Query] [AddedColumns]
	CreateTable                     // as CreateStream
	CreateType                      // text: name; a type
	CreateConnector                 // text: name; Properties. SourceFlag, or else a sink
	InsertInto                      // text: sink; [Properties] Query
	InsertValues                    // text: sink; [Names] Values
	AlterStream                     // text: name; ColumnDef...
	AlterTable                      // as AlterStream
	DropStream                      // text: name
	DropTable                       // text: name
	DropType                        // text: name
	DropConnector                   // text: name
	// Query has Select From [Window] [Where] [GroupBy] [PartitionBy] [Having]
	// [Limit]. Its Op is EmitChanges, EmitFinal or none.
	Query

	// The children of these commands are their words in order: Keyword, Name, a
	// literal, Properties, Duration or, under Explain, a statement.
	Show
	Describe
	Explain
	Print
	Terminate
	Pause
	Resume
	Set
	Unset
	Define
	Undefine
	AlterSystem
	RunScript
	Assert
)

// Parts of statements.
const (
	Keyword      Kind = iota + Assert + 1 // text: a command's keywords or symbol
	Name                                  // text: the name
	Names                                 // Name...
	Values                                // expressions
	Columns                               // ColumnDef...
	AddedColumns                          // ColumnDef...: what ALTER adds to columns that Schema Registry supplies
	ColumnDef                             // text: name; a type, [String: header key]. Op: Key, PrimaryKey, Headers, Header or none
	Properties                            // Property...
	Property                              // text: key, upper case but for a connector's; a literal
	Select                                // Item, Star or FieldStar...
	Item                                  // text: alias or ""; an expression
	Star                                  // text: qualifier or ""
	FieldStar                             // an expression: the x of x->*
	From                                  // Relation, Join...
	Relation                              // text: source; [Name: alias]
	Join                                  // Relation [Within] On. Op: InnerJoin, LeftJoin, RightJoin or FullJoin
	Within                                // Duration [Duration] [Grace]
	On                                    // an expression
	Window                                // text: name or ""; Duration [Advance] [Retention] [Grace]. Op: Tumbling, Hopping or Session
	Duration                              // text: amount. Op: the unit
	Advance                               // as Duration
	Retention                             // as Duration
	Grace                                 // as Duration
	Where                                 // an expression
	GroupBy                               // expressions
	PartitionBy                           // expressions
	Having                                // an expression
	Limit                                 // Integer
)

// Types.
const (
	PrimitiveType Kind = iota + Limit + 1 // text: BOOLEAN, INTEGER, BIGINT, DOUBLE, STRING, BYTES, DATE, TIME or TIMESTAMP
	CustomType                            // text: name
	DecimalType                           // Integer Integer
	ArrayType                             // a type
	MapType                               // two types
	StructType                            // FieldDef...
	FieldDef                              // text: name; a type
)

// Expressions.
const (
	Null       Kind = iota + FieldDef + 1 // text: NULL
	Boolean                               // text: TRUE or FALSE
	Integer                               // text: digits, signed; an INTEGER or a BIGINT
	Decimal                               // text: digits with a point, signed, scale kept
	Double                                // text: the shortest form with an exponent
	String                                // text: the value, without quotes
	Variable                              // text: ${name}; only from ParseVerbatim
	Column                                // text: name; [Name: qualifier]. Also a use of a lambda's parameter
	Call                                  // text: function; expressions, Unit or Lambda
	Unit                                  // Op: the unit
	Lambda                                // Name..., an expression
	Unary                                 // an expression. Op: Add or Subtract
	Binary                                // two expressions. Op: Add to DistinctFrom
	Not                                   // an expression
	And                                   // two or more expressions, grouped from the left
	Or                                    // as And
	Between                               // value, low, high
	In                                    // value, expressions
	Like                                  // value, pattern, [String: escape]
	IsNull                                // an expression
	IsNotNull                             // an expression
	Case                                  // [an expression] When... [Else]
	When                                  // condition, result
	Else                                  // an expression
	Cast                                  // an expression, a type
	Array                                 // expressions
	Map                                   // Entry...
	Entry                                 // key, value
	Struct                                // FieldValue...
	FieldValue                            // text: name; an expression
	Subscript                             // base, index
	Field                                 // text: name; the base
)

// IsLiteral reports whether k is NULL, a boolean, a number or a string.
func (k Kind) IsLiteral() bool { return k >= Null && k <= String }

// IsNumber reports whether k is an [Integer], a [Decimal] or a [Double].
func (k Kind) IsNumber() bool { return k >= Integer && k <= Double }

// CreatesSource reports whether k is [CreateStream] or [CreateTable].
func (k Kind) CreatesSource() bool { return k == CreateStream || k == CreateTable }

// Defines reports whether k is a CREATE or an INSERT INTO ... SELECT.
func (k Kind) Defines() bool { return k >= CreateStream && k <= InsertInto }

// Alters reports whether k is [AlterStream] or [AlterTable].
func (k Kind) Alters() bool { return k == AlterStream || k == AlterTable }

// Drops reports whether k is a DROP.
func (k Kind) Drops() bool { return k >= DropStream && k <= DropConnector }

// IsType reports whether k is a type.
func (k Kind) IsType() bool { return k >= PrimitiveType && k <= StructType }

// Op tells apart the variants of a [Kind]. The zero Op is none.
type Op uint8

// The variants.
const (
	Add Op = iota + 1
	Subtract
	Multiply
	Divide
	Modulo
	Concat
	Equals
	NotEquals
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	DistinctFrom

	InnerJoin
	LeftJoin
	RightJoin
	FullJoin

	Tumbling
	Hopping
	Session

	Milliseconds
	Seconds
	Minutes
	Hours
	Days

	Key
	PrimaryKey
	Headers
	Header

	EmitChanges
	EmitFinal
)

var opText = [...]string{
	Add: "+", Subtract: "-", Multiply: "*", Divide: "/", Modulo: "%", Concat: "||",
	Equals: "=", NotEquals: "<>", Less: "<", LessOrEqual: "<=", Greater: ">", GreaterOrEqual: ">=",
	DistinctFrom: "IS DISTINCT FROM",
	InnerJoin:    "JOIN", LeftJoin: "LEFT JOIN", RightJoin: "RIGHT JOIN", FullJoin: "FULL JOIN",
	Tumbling: "TUMBLING", Hopping: "HOPPING", Session: "SESSION",
	Milliseconds: "MILLISECONDS", Seconds: "SECONDS", Minutes: "MINUTES", Hours: "HOURS", Days: "DAYS",
	Key: "KEY", PrimaryKey: "PRIMARY KEY", Headers: "HEADERS", Header: "HEADER",
	EmitChanges: "EMIT CHANGES", EmitFinal: "EMIT FINAL",
}

// String returns the variant as KSQL writes it.
func (o Op) String() string {
	if int(o) >= len(opText) {
		return ""
	}
	return opText[o]
}

// Flags are a statement's optional words.
type Flags uint8

// The optional words.
const (
	OrReplace Flags = 1 << iota
	IfNotExists
	IfExists
	DeleteTopic
	SourceFlag // CREATE SOURCE STREAM, TABLE or CONNECTOR
)
