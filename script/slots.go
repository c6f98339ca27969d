package script

import "github.com/ksqldiff/ksqldiff/identity"

// slots finds definitions by slot. Nearly all are sources, for which a name is
// a much cheaper map key.
type slots struct {
	sources map[string]*Definition
	others  map[identity.Key]*Definition
}

func (s *slots) get(key identity.Key) *Definition {
	if key.Kind.IsSource() {
		return s.sources[key.Name]
	}
	return s.others[key.In("")]
}

func (s *slots) put(d *Definition) {
	switch {
	case d.Key.Kind.IsSource():
		s.sources[d.Key.Name] = d
	case s.others == nil:
		s.others = map[identity.Key]*Definition{d.Key: d}
	default:
		s.others[d.Key] = d
	}
}

func (s *slots) remove(key identity.Key) {
	if key.Kind.IsSource() {
		delete(s.sources, key.Name)
	} else {
		delete(s.others, key)
	}
}

func (s *slots) len() int { return len(s.sources) + len(s.others) }
