package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

type kind uint8

const (
	absent kind = iota
	object
	array
	text
	number
	literal // true, false or null
)

// node is a JSON value that knows its place and the order of its members.
type node struct {
	place
	kind    kind
	value   string // of a scalar
	items   []*node
	keys    []string
	members map[string]*node
	scope   string // the Avro namespace in force
}

// get returns a member, or an absent node at the place of n.
func (n *node) get(key string) *node {
	if member := n.members[key]; member != nil {
		return member
	}
	return &node{place: n.place}
}

func (n *node) has(key string) bool { return n.members[key] != nil }

func (n *node) isNull() bool { return n.kind == literal && n.value == "null" }

func (d *document) parseJSON(data []byte) *node {
	// Only a check of the whole text counts offsets from its start.
	var fault *json.SyntaxError
	if errors.As(json.Unmarshal(data, new(json.RawMessage)), &fault) {
		place{d, int(fault.Offset) - 1}.fail("%v", fault)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var read func() *node
	read = func() *node {
		rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n,:")
		n := &node{place: place{d, len(data) - len(rest)}}
		token, err := decoder.Token()
		must(err)
		switch token := token.(type) {
		case json.Delim:
			n.kind = array
			if token == '{' {
				n.kind, n.members = object, map[string]*node{}
			}
			for decoder.More() {
				if item := read(); n.kind == object {
					n.set(item.value, read())
				} else {
					n.items = append(n.items, item)
				}
			}
			_, err = decoder.Token()
			must(err)
		case string:
			n.kind, n.value = text, token
		case json.Number:
			n.kind, n.value = number, token.String()
		case bool:
			n.kind, n.value = literal, fmt.Sprint(token)
		default:
			n.kind, n.value = literal, "null"
		}
		return n
	}
	return read()
}

// set keeps the first place and the last value of a repeated key.
func (n *node) set(key string, member *node) {
	if !n.has(key) {
		n.keys = append(n.keys, key)
	}
	n.members[key] = member
}
