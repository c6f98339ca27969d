package schema

import (
	"maps"
	"path"
	"slices"
)

// library holds the documents that a schema may refer to, by path or by the name
// of the reference.
type library map[string]entry

type entry struct {
	format string
	open   func() (*document, error)
}

// open returns the document of the schema's format that another names, or nil.
func (c *converter) open(from *document, name string) *document {
	for _, name := range [...]string{path.Join(path.Dir(from.path), name), name} {
		if other := c.library[name]; other.format == c.Format {
			d, err := other.open()
			must(err)
			return d
		}
	}
	return nil
}

// shared returns what has a name in the library, whole documents first.
func (c *converter) shared(name string) []*node {
	if c.names != nil {
		return c.names[name]
	}
	c.names = map[string][]*node{}
	for _, file := range slices.Sorted(maps.Keys(c.library)) {
		if c.library[file].format != c.Format {
			continue
		}
		d, err := c.library[file].open()
		if err != nil {
			c.broken = err
			continue
		}
		for name, n := range d.names {
			if isRoot(n) {
				c.names[name] = slices.Insert(c.names[name], 0, n)
			} else {
				c.names[name] = append(c.names[name], n)
			}
		}
	}
	return c.names[name]
}

func isRoot(n *node) bool { return n == n.doc.root }
