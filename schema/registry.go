package schema

import (
	"context"
	"fmt"
	"slices"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

// FromRegistry returns the schemas in a Schema Registry. It asks each question
// when it is first needed, under ctx, and keeps the answer, even if that is an
// error; to see later changes, call it again.
func FromRegistry(ctx context.Context, r *client.Registry) catalog.Schemas {
	return &remote{ctx: ctx, registry: r}
}

type remote struct {
	ctx       context.Context // catalog.Schemas has none to pass
	registry  *client.Registry
	fetched   memo[address, *fetched]
	found     memo[question, *catalog.Schema]
	histories memo[string, history]
}

// address is an ID, or else a subject's version, of which 0 is the latest.
type address struct {
	subject     string
	version, id int
}

func (a address) String() string {
	if a.id != 0 {
		return fmt.Sprintf("schema %d", a.id)
	} else if a.version != 0 {
		return fmt.Sprintf("%s version %d", a.subject, a.version)
	}
	return a.subject
}

type question struct {
	address
	message string
}

type fetched struct {
	*document
	references []client.Reference
}

type history struct {
	level    string
	versions []*catalog.Schema
}

var registryFormats = map[string]string{"AVRO": property.Avro, "PROTOBUF": property.Protobuf, "JSON": property.JSONSchema}

// fetch returns nil if there is no such schema.
func (r *remote) fetch(at address) (*fetched, error) {
	return r.fetched.get(at, func() (_ *fetched, err error) {
		var registered *client.Registered
		if at.id != 0 {
			registered, err = r.registry.ByID(r.ctx, at.id)
		} else {
			registered, err = r.registry.Version(r.ctx, at.subject, at.version)
		}
		if registered == nil {
			return nil, err
		} else if registryFormats[registered.Format] == "" {
			return nil, fmt.Errorf("%v is of the type %.20q, which ksqlDB cannot read", at, registered.Format)
		}
		d, err := parse(at.String(), "", registryFormats[registered.Format], registered.Text)
		if err != nil {
			return nil, err
		}
		return &fetched{d, registered.References}, nil
	})
}

// load is fetch, with all that the schema refers to. Of two references with one name, the nearer counts.
func (r *remote) load(at address) (*document, library, error) {
	root, err := r.fetch(at)
	if root == nil {
		return nil, nil, err
	}
	others := library{}
	for queue := slices.Clone(root.references); len(queue) > 0; queue = queue[1:] {
		reference := queue[0]
		if _, seen := others[reference.Name]; seen {
			continue
		} else if len(others) == maxReferences {
			return nil, nil, fmt.Errorf("%v has more than %d references", at, maxReferences)
		}
		target := address{subject: reference.Subject, version: max(reference.Version, 0)} // -1 is the latest
		other, err := r.fetch(target)
		if err != nil {
			return nil, nil, err
		} else if other == nil {
			return nil, nil, fmt.Errorf("%v refers to %v, which is not in the registry", at, target)
		}
		others[reference.Name] = entry{other.format, func() (*document, error) { return other.document, nil }}
		queue = append(queue, other.references...)
	}
	return root.document, others, nil
}

func (r *remote) Find(subject string, id int, message string) (*catalog.Schema, error) {
	at := address{id: id}
	if id == 0 {
		at.subject = subject
	}
	return r.found.get(question{at, message}, func() (*catalog.Schema, error) {
		d, others, err := r.load(at)
		if d == nil {
			return nil, err
		}
		return d.convert(others, message)
	})
}

func (r *remote) History(subject string) (string, []*catalog.Schema, error) {
	h, err := r.histories.get(subject, func() (history, error) {
		level, err := r.registry.Level(r.ctx, subject)
		if err != nil {
			return history{}, err
		}
		numbers, err := r.registry.Versions(r.ctx, subject)
		if err != nil {
			return history{}, err
		}
		h := history{level: level}
		for _, number := range slices.Sorted(slices.Values(numbers)) {
			d, others, err := r.load(address{subject: subject, version: number})
			if err != nil {
				return history{}, err
			} else if d != nil { // else it has just been deleted
				h.versions = append(h.versions, d.version(others))
			}
		}
		return h, nil
	})
	return h.level, slices.Clone(h.versions), err
}
