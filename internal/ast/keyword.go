package ast

import (
	"encoding/binary"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Keywords that are also valid names.
const (
	kwAdd tokenKind = iota + tokWord + 1
	kwAlter
	kwArray
	kwAssert
	kwChanges
	kwColumn
	kwDay
	kwEmit
	kwEscape
	kwExplain
	kwFinal
	kwFunction
	kwFunctions
	kwHeader
	kwHeaders
	kwHour
	kwIf
	kwInterval
	kwKey
	kwMap
	kwMinute
	kwPartition
	kwReplace
	kwSchema
	kwSecond
	kwSession
	kwSet
	kwShow
	kwSink
	kwSource
	kwStruct
	kwSubject
	kwSystem
	kwTables
	kwTimeout
	kwType
	kwTypes
)

// Keywords that only some versions reserve; see reservations.
const (
	kwAll tokenKind = iota + kwTypes + 1
	kwConnector
	kwConnectors
	kwDecimal
	kwDefine
	kwGrace
	kwMaterialized
	kwNamespace
	kwPause
	kwPeriod
	kwPlugins
	kwPrimary
	kwResume
	kwRetention
	kwUndefine
	kwVariables
	kwView
)

// Keywords that every version reserves.
const (
	kwAdvance tokenKind = iota + kwView + 1
	kwAnd
	kwAs
	kwAt
	kwBeginning
	kwBetween
	kwBy
	kwCase
	kwCast
	kwCatalog
	kwCreate
	kwDays
	kwDelete
	kwDescribe
	kwDistinct
	kwDrop
	kwElse
	kwEnd
	kwExists
	kwExport
	kwExtended
	kwFalse
	kwFrom
	kwFull
	kwGroup
	kwHaving
	kwHopping
	kwHours
	kwIn
	kwInner
	kwInsert
	kwInto
	kwIs
	kwJoin
	kwLeft
	kwLike
	kwLimit
	kwList
	kwLoad
	kwMillisecond
	kwMilliseconds
	kwMinutes
	kwMonths
	kwNot
	kwNull
	kwOn
	kwOr
	kwOuter
	kwPrint
	kwProperties
	kwQueries
	kwQuery
	kwRename
	kwRight
	kwRun
	kwSample
	kwScript
	kwSeconds
	kwSelect
	kwSize
	kwStream
	kwStreams
	kwTable
	kwTerminate
	kwThen
	kwTo
	kwTopic
	kwTopics
	kwTrue
	kwTumbling
	kwUnset
	kwValues
	kwWhen
	kwWhere
	kwWindow
	kwWith
	kwWithin
	kwYears
)

const (
	firstSometimesReserved = kwAll
	firstAlwaysReserved    = kwAdvance
	lastKeyword            = kwYears
)

var keywordText = [lastKeyword + 1]string{
	kwAdd: "ADD", kwAlter: "ALTER", kwArray: "ARRAY", kwAssert: "ASSERT", kwChanges: "CHANGES",
	kwColumn: "COLUMN", kwDay: "DAY", kwEmit: "EMIT", kwEscape: "ESCAPE", kwExplain: "EXPLAIN",
	kwFinal: "FINAL", kwFunction: "FUNCTION", kwFunctions: "FUNCTIONS", kwHeader: "HEADER",
	kwHeaders: "HEADERS", kwHour: "HOUR", kwIf: "IF", kwInterval: "INTERVAL", kwKey: "KEY", kwMap: "MAP",
	kwMinute: "MINUTE", kwPartition: "PARTITION", kwReplace: "REPLACE", kwSchema: "SCHEMA",
	kwSecond: "SECOND", kwSession: "SESSION", kwSet: "SET", kwShow: "SHOW", kwSink: "SINK",
	kwSource: "SOURCE", kwStruct: "STRUCT", kwSubject: "SUBJECT", kwSystem: "SYSTEM", kwTables: "TABLES",
	kwTimeout: "TIMEOUT", kwType: "TYPE", kwTypes: "TYPES", kwAll: "ALL", kwConnector: "CONNECTOR",
	kwConnectors: "CONNECTORS", kwDecimal: "DECIMAL", kwDefine: "DEFINE", kwGrace: "GRACE",
	kwMaterialized: "MATERIALIZED", kwNamespace: "NAMESPACE", kwPause: "PAUSE", kwPeriod: "PERIOD",
	kwPlugins: "PLUGINS", kwPrimary: "PRIMARY", kwResume: "RESUME", kwRetention: "RETENTION",
	kwUndefine: "UNDEFINE", kwVariables: "VARIABLES", kwView: "VIEW", kwAdvance: "ADVANCE", kwAnd: "AND",
	kwAs: "AS", kwAt: "AT", kwBeginning: "BEGINNING", kwBetween: "BETWEEN", kwBy: "BY", kwCase: "CASE",
	kwCast: "CAST", kwCatalog: "CATALOG", kwCreate: "CREATE", kwDays: "DAYS", kwDelete: "DELETE",
	kwDescribe: "DESCRIBE", kwDistinct: "DISTINCT", kwDrop: "DROP", kwElse: "ELSE", kwEnd: "END",
	kwExists: "EXISTS", kwExport: "EXPORT", kwExtended: "EXTENDED", kwFalse: "FALSE", kwFrom: "FROM",
	kwFull: "FULL", kwGroup: "GROUP", kwHaving: "HAVING", kwHopping: "HOPPING", kwHours: "HOURS",
	kwIn: "IN", kwInner: "INNER", kwInsert: "INSERT", kwInto: "INTO", kwIs: "IS", kwJoin: "JOIN",
	kwLeft: "LEFT", kwLike: "LIKE", kwLimit: "LIMIT", kwList: "LIST", kwLoad: "LOAD",
	kwMillisecond: "MILLISECOND", kwMilliseconds: "MILLISECONDS", kwMinutes: "MINUTES", kwMonths: "MONTHS",
	kwNot: "NOT", kwNull: "NULL", kwOn: "ON", kwOr: "OR", kwOuter: "OUTER", kwPrint: "PRINT",
	kwProperties: "PROPERTIES", kwQueries: "QUERIES", kwQuery: "QUERY", kwRename: "RENAME",
	kwRight: "RIGHT", kwRun: "RUN", kwSample: "SAMPLE", kwScript: "SCRIPT", kwSeconds: "SECONDS",
	kwSelect: "SELECT", kwSize: "SIZE", kwStream: "STREAM", kwStreams: "STREAMS", kwTable: "TABLE",
	kwTerminate: "TERMINATE", kwThen: "THEN", kwTo: "TO", kwTopic: "TOPIC", kwTopics: "TOPICS",
	kwTrue: "TRUE", kwTumbling: "TUMBLING", kwUnset: "UNSET", kwValues: "VALUES", kwWhen: "WHEN",
	kwWhere: "WHERE", kwWindow: "WINDOW", kwWith: "WITH", kwWithin: "WITHIN", kwYears: "YEARS",
}

// reservation gives the release that first reserves a keyword, and the one that
// frees it again, if any does.
type reservation struct{ since, until release.Rule }

var reservations = map[tokenKind]reservation{
	kwAll: {since: release.ReservesView}, kwMaterialized: {since: release.ReservesView},
	kwNamespace: {since: release.ReservesView}, kwView: {since: release.ReservesView},
	kwRetention: {since: release.WindowRetention},
	kwPause:     {since: release.Pause}, kwResume: {since: release.Pause},
	kwPrimary: {release.ReservesView, release.FreesPrimary},
	kwGrace:   {release.WindowRetention, release.FreesWords}, kwPeriod: {release.WindowRetention, release.FreesWords},
	kwDefine: {release.Variables, release.FreesWords}, kwUndefine: {release.Variables, release.FreesWords},
	kwVariables: {release.Variables, release.FreesWords},
	kwPlugins:   {release.ConnectorPlugins, release.FreesWords},
}

// needsQuotes reports whether some patch of version v refuses the word as a bare name.
func needsQuotes(v syntax.Version, word tokenKind) bool {
	if word < firstSometimesReserved || word >= firstAlwaysReserved {
		return word >= firstAlwaysReserved
	}
	period := reservations[word]
	return period.since.In(v) && (period.until == release.Rule{} || !period.until.In(v))
}

// refusesAsName reports whether every patch of version v does. The zero Version
// refuses none of the words that only some releases reserve.
func refusesAsName(v syntax.Version, word tokenKind) bool {
	freedByPatch := reservations[word].until == release.FreesWords && release.PatchesFreeWords.In(v)
	return v != syntax.Version{} && needsQuotes(v, word) && !freedByPatch
}

// packedWord is an upper-case word of up to 16 bytes, padded with zeros.
type packedWord struct{ head, tail uint64 }

func pack(word string) packedWord {
	var bytes [16]byte
	copy(bytes[:], word)
	return packedWord{binary.LittleEndian.Uint64(bytes[:8]), binary.LittleEndian.Uint64(bytes[8:])}
}

const keywordSlotBits = 10

// keywordSlots is a hash table with linear probing. It is mostly empty, so a
// name that is no keyword seldom costs more than one byte's load.
var keywordSlots, packedKeywords = func() (slots [1 << keywordSlotBits]tokenKind, packed [256]packedWord) {
	for kind := tokWord + 1; kind <= lastKeyword; kind++ {
		packed[kind] = pack(keywordText[kind])
		i := packed[kind].hash()
		for slots[i] != 0 {
			i = (i + 1) % uint64(len(slots))
		}
		slots[i] = kind
	}
	return slots, packed
}()

func (w packedWord) hash() uint64 { return w.head * 0x9E3779B97F4A7C15 >> (64 - keywordSlotBits) }

// lookup returns the keyword that w spells, or tokWord.
func (w packedWord) lookup() tokenKind {
	for i := w.hash(); ; i++ {
		kind := keywordSlots[i%uint64(len(keywordSlots))]
		if kind == 0 {
			return tokWord
		}
		if packedKeywords[kind] == w {
			return kind
		}
	}
}

// lookupWord is lookup for a word of any length: no keyword fills 16 bytes.
func lookupWord(word string) tokenKind { return pack(word).lookup() }
