package gen

import (
	"slices"
	"strconv"
)

var (
	emitChanges = either(sql("EMIT CHANGES"), nothing)
	ifNotExists = either(nothing, nothing, sql("IF NOT EXISTS"))
	orReplace   = either(nothing, nothing, sql("OR REPLACE"))
)

func (g *generator) definition() part {
	switch g.IntN(12) {
	case 0:
		return sql("CREATE TYPE _ _ AS _", ifNotExists, vary(g, "the name", name, "POINT", "SHAPE"), g.dataType(3))
	case 1:
		return g.connector()
	case 2:
		return g.insertInto()
	case 3, 4:
		return g.declared()
	case 5, 6, 7:
		return g.derived("TABLE", g.aggregation())
	}
	s := pick(g, orders, orders, payments, users)
	return g.derived(s.kind, g.projection(s))
}

// with writes a WITH clause, in any order when it is respelled. A server adds
// the injected properties.
func with(written []part, injected ...part) part {
	return func(w *writer, _ level) {
		properties := slices.Clone(written)
		if w.stored {
			properties = append(properties, injected...)
		}
		if w.spelling != nil {
			w.spelling.Shuffle(len(properties), func(i, j int) { properties[i], properties[j] = properties[j], properties[i] })
		}
		if len(properties) > 0 {
			sql("WITH ( _ )", list(properties...))(w, loosest)
		}
	}
}

func property(key string, value part) part {
	return sql("_ = _", either(name(key), caseless(key)), value)
}

// quantity writes a number for a property, where a string of digits will do too.
func (g *generator) quantity(choices ...int) part {
	return vary(g, "a setting", func(n int) part { return either(verbatim(strconv.Itoa(n)), text(strconv.Itoa(n))) }, choices...)
}

func (g *generator) topic() part {
	return property("KAFKA_TOPIC", vary(g, "the topic", text, "events", "Events", "events.v2", "events-v2"))
}

func (g *generator) format() part {
	return vary(g, "a format", caseless, "JSON", "AVRO", "PROTOBUF", "JSON_SR")
}

// settings appends the partitions and replicas to what is written, or else to
// what a server injects.
func (g *generator) settings(written, injected []part) part {
	for _, key := range []string{"PARTITIONS", "REPLICAS"} {
		if g.oneIn(2) {
			written = append(written, property(key, g.quantity(1, 2, 3)))
		} else {
			injected = append(injected, property(key, verbatim("2")))
		}
	}
	return with(written, append(injected, property("CLEANUP_POLICY", text("delete")))...)
}

func (g *generator) derived(kind string, query part) part {
	exact := pick(g, "REPORT", "by-day", "SELECT", "IF")
	var written, injected []part
	if g.oneIn(2) {
		written = append(written, g.topic())
	} else {
		injected = append(injected, property("KAFKA_TOPIC", text(exact)))
	}
	if g.oneIn(2) {
		written = append(written, property("VALUE_FORMAT", g.format()))
	}
	return sql("CREATE _ "+kind+" _ _ _ AS _ _", orReplace, ifNotExists, g.edit("the name", name(exact), name("OTHER")),
		g.settings(written, injected), query, emitChanges)
}

func (g *generator) declared() part {
	kind, key := "STREAM", "KEY"
	if g.oneIn(3) {
		kind, key = "TABLE", "PRIMARY KEY"
	}
	first, second := sql("AT1 BIGINT"), sql("AT2 BIGINT")
	columns := append([]part{sql("_ _ "+key, g.newName(), g.words("the key's type", "INT|INTEGER", "BIGINT", "STRING|VARCHAR"))},
		g.several(6, func() part { return sql("_ _", g.newName(), g.dataType(2)) })...)
	columns = append(columns, g.edit("the order of columns", list(first, second), list(second, first)))
	if g.oneIn(4) {
		columns = append(columns, sql("_ BYTES HEADER ( _ )", g.newName(), vary(g, "a header's key", text, "trace", "Trace")))
	} else if g.oneIn(4) {
		columns = append(columns, sql("_ ARRAY < STRUCT < KEY STRING , VALUE BYTES > > HEADERS", g.newName()))
	}

	written, injected := []part{g.topic()}, []part(nil)
	if format := g.format(); g.oneIn(2) {
		written = append(written, either(property("FORMAT", format), list(property("VALUE_FORMAT", format), property("KEY_FORMAT", format))))
	} else {
		written, injected = append(written, property("VALUE_FORMAT", format)), append(injected, property("KEY_FORMAT", text("KAFKA")))
	}
	if g.oneIn(3) {
		written = append(written, property("TIMESTAMP", vary(g, "the timestamp", func(exact string) part {
			return either(caseless(exact), text(quote(exact, "`")))
		}, "AT1", "AT2")))
	}
	if g.oneIn(5) {
		written = append(written, property("WINDOW_TYPE", vary(g, "the window", caseless, "TUMBLING", "HOPPING")),
			property("WINDOW_SIZE", g.edit("the window's size",
				rewritable(either(caseless("1 HOURS"), caseless("1 HOUR")), text("60 MINUTES")), text("1 DAY"))))
	}
	submitted := orReplace
	if g.oneIn(6) {
		submitted = g.edit("remove SOURCE", sql("SOURCE"), nothing)
	}
	return sql("CREATE _ "+kind+" _ _ ( _ ) _", submitted, ifNotExists, vary(g, "the name", name, "EVENTS", "events", "END"),
		list(columns...), g.settings(written, injected))
}

func (g *generator) insertInto() part {
	from := g.from(orders)
	var id []part
	if g.oneIn(2) {
		id = append(id, property("QUERY_ID", vary(g, "the query's ID", caseless, "COPY_1", "COPY_2")))
	}
	return sql("INSERT INTO _ _ SELECT _ , _ AS| TOTAL FROM _ _ _", vary(g, "the sink", name, "ARCHIVE", "BACKUP"), with(id),
		selected(g.inputs[0], orders.key), g.value(double, expressionDepth), from, g.where(), emitChanges)
}

func (g *generator) connector() part {
	setting := func(key string, value part) part {
		return sql("_ = _", either(text(key), name(key)), value)
	}
	return sql("CREATE _ CONNECTOR _ _ _", g.words("the connector's kind", "SOURCE", "SINK"), ifNotExists,
		vary(g, "the name", name, "JDBC", "jdbc", "my.connector"), with([]part{
			setting("connector.class", vary(g, "a setting", text, "example.Jdbc", "example.JDBC")),
			setting("tasks.max", g.quantity(1, 2, 8)),
			setting("connection.password", vary(g, "a password", text, "sesame", "Sesame", "sesame ")),
			vary(g, "a key", func(key string) part { return setting(key, either(sql("TRUE"), text("true"))) }, "auto.create", "AUTO.CREATE"),
		}))
}

func (g *generator) insertValues() part {
	return sql("INSERT INTO _ ( _ , _ ) VALUES ( _ , _ )", name("ARCHIVE"), name("ORDER_ID"), name("TOTAL"),
		g.value(integer, 2), g.value(double, 2))
}

// commands holds the statements that are little more than their words. The part
// of each is a name.
var commands = []string{
	"SHOW|LIST STREAMS", "SHOW|LIST TABLES EXTENDED", "SHOW|LIST ALL TOPICS", "SHOW|LIST QUERIES", "SHOW|LIST TYPES",
	"SHOW|LIST SINK CONNECTORS", "SHOW|LIST CONNECTOR PLUGINS", "SHOW|LIST FUNCTIONS", "SHOW|LIST PROPERTIES", "SHOW|LIST VARIABLES",
	"DESCRIBE _", "DESCRIBE _ EXTENDED", "DESCRIBE STREAMS", "DESCRIBE FUNCTION _", "DESCRIBE CONNECTOR _", "EXPLAIN _",
	"DROP STREAM _", "DROP TABLE IF EXISTS _ DELETE TOPIC", "DROP TYPE _", "DROP CONNECTOR IF EXISTS _",
	"TERMINATE _", "TERMINATE ALL", "PAUSE _", "RESUME ALL", "UNDEFINE REGION",
}

func (g *generator) command() part {
	switch g.IntN(12) {
	case 0, 1, 2:
		return g.transientQuery()
	case 3:
		return g.insertValues()
	case 4:
		return sql("EXPLAIN _", g.transientQuery())
	case 5:
		return sql("ALTER _ _ _", g.words("the kind", "STREAM", "TABLE"), name("EVENTS"),
			list(g.several(3, func() part { return sql("ADD COLUMN| _ _", g.newName(), g.dataType(2)) })...))
	case 6:
		return sql(pick(g, "SET _ = _", "ALTER SYSTEM _ = _", "UNSET _", "RUN SCRIPT _", "DEFINE REGION = _"),
			text("auto.offset.reset"), text("earliest"))
	case 7:
		return sql(pick(g, "PRINT _ FROM BEGINNING INTERVAL|SAMPLE 2 LIMIT 5", "ASSERT NOT EXISTS TOPIC _ TIMEOUT 5 SECONDS|SECOND",
			"ASSERT TOPIC _ WITH ( PARTITIONS = 2 )", "ASSERT SCHEMA SUBJECT _ ID 3"), vary(g, "the topic", text, "events", "Events"))
	}
	return sql(pick(g, commands...), name(pick(g, "EVENTS", "by-day", "SELECT")))
}
