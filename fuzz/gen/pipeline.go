package gen

import (
	"fmt"
	"strconv"
)

// Object is one definition of a [Pipeline].
type Object struct {
	// Name is that of the stream or type, or the QUERY_ID of an INSERT INTO.
	Name string
	SQL  string
	// Needs names the streams and types that must exist first.
	Needs []string
}

// Pipeline returns size definitions that rest on each other, in no useful order:
// types, declared streams, filters, joins, and INSERT INTO queries, which may
// form loops. It needs no catalog.
func Pipeline(seed uint64, size int) []Object {
	g := newGenerator(seed)
	var objects []Object
	var streams, types []string
	for _, number := range g.Perm(size) { // so that the order of names is no help
		o := Object{Name: "N" + strconv.Itoa(number)}
		switch choice := g.IntN(10); {
		case choice == 0:
			o.SQL = fmt.Sprintf("CREATE TYPE %s AS ARRAY<%s>;", o.Name, g.use(&o, types, "INT"))
			objects, types = append(objects, o), append(types, o.Name)
			continue
		case choice <= 2 || len(streams) < 2:
			o.SQL = fmt.Sprintf("CREATE STREAM %s (ID INT KEY, V %s) WITH (KAFKA_TOPIC='%[1]s', FORMAT='JSON', PARTITIONS=1);",
				o.Name, g.use(&o, types, "INT"))
		case choice <= 5:
			o.SQL = fmt.Sprintf("CREATE STREAM %s AS SELECT ID, V FROM %s WHERE ID > %d;", o.Name, g.use(&o, streams, ""), number)
		case choice <= 7:
			o.Needs = g.two(streams)
			o.SQL = fmt.Sprintf("CREATE STREAM %s AS SELECT A.ID AS ID, B.V AS V FROM %s A JOIN %s B WITHIN 1 HOUR ON A.ID = B.ID;",
				o.Name, o.Needs[0], o.Needs[1])
		default:
			o.Needs = g.two(streams)
			o.SQL = fmt.Sprintf("INSERT INTO %s WITH (QUERY_ID='%s') SELECT * FROM %s;", o.Needs[0], o.Name, o.Needs[1])
			objects = append(objects, o)
			continue
		}
		objects, streams = append(objects, o), append(streams, o.Name)
	}
	g.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	return objects
}

// use makes o need one of names, and returns it. With no names it returns otherwise.
func (g *generator) use(o *Object, names []string, otherwise string) string {
	if len(names) == 0 {
		return otherwise
	}
	used := pick(g, names...)
	o.Needs = append(o.Needs, used)
	return used
}

func (g *generator) two(names []string) []string {
	i, j := g.twoBelow(len(names))
	return []string{names[i], names[j]}
}
