// Package release names what changed between ksqlDB releases. No other package
// compares version numbers.
package release

import (
	"fmt"

	"github.com/ksqldiff/ksqldiff/syntax"
)

// Rule is a behaviour that ksqlDB has had since some release. The zero Rule has
// always held.
type Rule struct {
	major, minor int
	// standalone is the first 0.x release with the behaviour, where that is not the
	// one that the platform release grew from.
	standalone int
}

func since(major, minor int) Rule { return Rule{major: major, minor: minor} }

func (r Rule) orStandalone(minor int) Rule {
	r.standalone = minor
	return r
}

// Syntax.
var (
	Constructors          = since(5, 5) // MAP(k := v) and STRUCT(f := v)
	PrimaryKey            = since(5, 5)
	TerminateAll          = since(5, 5)
	PartitionByBeforeEmit = since(5, 5)
	LikeEscape            = since(6, 0)
	SeveralJoins          = since(6, 0)
	WindowRetention       = since(6, 0) // and a window's GRACE PERIOD
	PlainGroupBy          = since(6, 0) // a predicate there needs parentheses
	FoldedQueryIDs        = since(6, 0)
	OrReplace             = since(6, 1)
	Alter                 = since(6, 1)
	Variables             = since(6, 1)
	EmitFinal             = since(6, 1)
	IfExistsEverywhere    = since(6, 1) // on types and connectors too
	DashesHideNextLine    = since(6, 1) // a bare "--" takes the line break with it
	Lambdas               = since(6, 2) // and time units as arguments
	SeveralKeys           = since(6, 2)
	QueryID               = since(6, 2) // INSERT INTO ... WITH (QUERY_ID=...)
	DescribeAll           = since(6, 2).orStandalone(17)
	ExtendedAfterName     = since(6, 2).orStandalone(17)
	JoinGrace             = since(7, 0)
	ConnectorPlugins      = since(7, 0)
	SourceObjects         = since(7, 1)
	Headers               = since(7, 1)
	AlterSystem           = since(7, 1)
	RightJoin             = since(7, 2)
	FieldStar             = since(7, 3).orStandalone(27)
	Assert                = since(7, 3).orStandalone(27)
	Pause                 = since(7, 3)
)

// Reserved words. A patch release of 6.1, 6.2 and 7.0 freed those that 7.1 frees.
var (
	ReservesView     = since(5, 5) // and ALL, MATERIALIZED, NAMESPACE and PRIMARY
	FreesPrimary     = since(6, 0)
	PatchesFreeWords = since(6, 1)
	FreesWords       = since(7, 1) // GRACE, PERIOD, DEFINE, UNDEFINE, VARIABLES and PLUGINS
)

// Properties.
var (
	KeyFormats       = since(6, 1)
	KeyDelimiter     = since(6, 2)
	SchemaNames      = since(7, 1)
	SchemaIDIsSchema = since(7, 1) // it stands in for the columns, and is no longer added to the stored text
	NeverAddsID      = since(7, 2) // which some patches of 7.1 still do
	Retention        = since(7, 4) // RETENTION_MS, and CLEANUP_POLICY in the stored text
	NullableProtobuf = since(7, 4)
	SourcedBy        = since(7, 4)
)

// What a server builds, and what it refuses.
var (
	NamedKeys          = since(6, 0) // no implicit ROWKEY, and today's generated names
	SignedLiterals     = since(6, 0)
	OldestRecorded     = since(6, 1)
	DescribesDecimals  = since(6, 2)
	CountsLeadingZero  = since(7, 0) // 0.5 is DECIMAL(2, 1)
	RecordedChecks     = since(7, 0) // the recordings vouch for every refusal that we report
	RowPosition        = since(7, 1) // ROWPARTITION and ROWOFFSET
	RefusesLimit       = since(7, 1)
	AlwaysReprints     = since(7, 2)
	RefusesUnfitKey    = since(8, 0) // older servers may give a query's key another format
	AllowsZeroGap      = since(8, 1) // SESSION (0 SECONDS): 8.0 refuses it, and 8.3 does not
	DropsExactlyOnceV1 = since(8, 0)
	// Unseen is the first release that nothing here has been checked against.
	Unseen = since(8, 4)
)

// Running statements.
var (
	DropStopsQuery        = since(6, 2) // and readers block a DROP until they are dropped themselves
	IfNotExistsPasses     = since(6, 2)
	SessionVariables      = since(7, 0)
	IfNotExistsWarns      = since(7, 1)
	WarnsOfNoGrace        = since(7, 1)
	StreamPullQueries     = since(7, 2)
	SandboxKnowsReplicas  = since(7, 1).orStandalone(24) // of a topic that the same request creates
	DeletesTopicIfExists  = since(7, 2)                  // before, DROP ... IF EXISTS x DELETE TOPIC has its test inverted
	ValidatesConnectors   = since(7, 3)                  // and reports their failures as HTTP errors
	DeletesTopicInSandbox = since(7, 6)
)

// Newest is the latest release that is known. Unlike the zero Version, it makes
// no allowance for older servers.
var Newest = syntax.Version{Major: 8, Minor: 3}

// firstStandalone gives the 0.x release that each platform release grew from.
var firstStandalone = map[[2]int]int{
	{5, 5}: 7, {6, 0}: 9, {6, 1}: 11, {6, 2}: 15, {7, 0}: 18, {7, 1}: 22, {7, 2}: 24, {7, 3}: 28, {7, 4}: 29,
}

// In reports whether a server of version v follows the rule. The zero Version is
// taken for [Newest].
func (r Rule) In(v syntax.Version) bool {
	if v.Major == 0 {
		return r.inUnnumbered(v)
	}
	return v.Major > r.major || v.Major == r.major && v.Minor >= r.minor
}

func (r Rule) inUnnumbered(v syntax.Version) bool {
	switch {
	case v.Minor == 0:
		return r != Unseen
	case r.standalone != 0 || r.major == 0:
		return v.Minor >= r.standalone
	}
	first, released := firstStandalone[[2]int{r.major, r.minor}]
	return released && v.Minor >= first
}

// Surely is [Rule.In], but false for the zero Version, which may be any server.
func (r Rule) Surely(v syntax.Version) bool { return v != (syntax.Version{}) && r.In(v) }

// String returns the first platform release that follows the rule.
func (r Rule) String() string { return fmt.Sprintf("%d.%d", r.major, r.minor) }
