// Package project reads the project file, which gives the command its defaults.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/ksqldiff/ksqldiff/internal/finding"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// FileName is that of the project file.
const FileName = "ksqldiff.yaml"

// MaxSize is far above that of any real project file.
const MaxSize = 64 << 10

// Project is the file's settings for one environment. A list is nil if its key is absent.
type Project struct {
	Paths, Context, Exclude, Functions, Owns []string
	Schemas                                  string
	Vars                                     map[string]string
	Server, Registry, Connect                string
	Version                                  syntax.Version
}

// Parse reads a project file. environment may be "". Every error but that of an unknown
// environment is a [*syntax.Error].
func Parse(text, environment string) (*Project, error) {
	if len(text) > MaxSize {
		return nil, errorAt(nil, "the file is larger than the limit of %d bytes", MaxSize)
	}
	file, err := parser.ParseBytes([]byte(strings.ReplaceAll(text, "\r\n", "\n")), 0)
	if placed := yaml.Error(nil); errors.As(err, &placed) {
		return nil, errorAt(placed.GetToken(), "%s", placed.GetMessage())
	} else if err != nil {
		return nil, errorAt(nil, "%v", err)
	}
	r := reader{environments: map[string]ast.Node{}, anchors: map[string]ast.Node{}}
	var shared Project
	for _, document := range file.Docs {
		r.read(&shared, document.Body, false)
	}
	chosen := shared
	for _, name := range r.names { // a fault in any of them is one
		own := shared
		own.Vars = maps.Clone(shared.Vars)
		r.read(&own, r.environments[name], true)
		if name == environment {
			chosen = own
		}
	}
	if _, found := r.environments[environment]; !found && environment != "" && r.errs == nil {
		return nil, fmt.Errorf("%s has no environment %q; it has: %s", FileName, environment,
			cmp.Or(strings.Join(slices.Sorted(slices.Values(r.names)), ", "), "none"))
	}
	return &chosen, errors.Join(r.errs...)
}

// reader walks the tree itself, so that a value such as 1.10 keeps its text and every fault has its place.
type reader struct {
	environments, anchors map[string]ast.Node
	names                 []string // of the environments, in order, as an anchor comes before its use
	errs                  []error
}

func errorAt(at *token.Token, format string, args ...any) error {
	position := syntax.Position{File: FileName, Line: 1, Column: 1}
	if at != nil {
		position.Line, position.Column = max(at.Position.Line, 1), max(at.Position.Column, 1)
	}
	return &syntax.Error{Position: position, Message: fmt.Sprintf(format, args...)}
}

func (r *reader) fail(at ast.Node, format string, args ...any) {
	r.errs = append(r.errs, errorAt(at.GetToken(), format, args...))
}

var (
	sharedKeys      = []string{"paths", "context", "exclude", "schemas", "functions", "owns", "vars"}
	environmentKeys = []string{"server", "registry", "connect", "server-version"}
)

func (r *reader) read(p *Project, n ast.Node, inEnvironment bool) {
	known := append(slices.Clip(sharedKeys), "environments")
	if inEnvironment {
		known = slices.Concat(sharedKeys, environmentKeys)
	}
	r.eachEntry(n, func(key string, at, value ast.Node) {
		if slices.Contains(known, key) {
			r.set(p, key, value)
			return
		}
		hint := finding.Suggest(key, slices.Values(known), func(name string) string { return name })
		if slices.Contains(environmentKeys, key) {
			hint = "it belongs in an environment"
		}
		r.fail(at, "unknown key %.60q; %s", key, cmp.Or(hint, "the keys are "+strings.Join(known, ", ")))
	})
}

func (r *reader) set(p *Project, key string, value ast.Node) {
	switch key {
	case "paths":
		p.Paths = r.list(value, nil)
	case "context":
		p.Context = r.list(value, nil)
	case "exclude":
		p.Exclude = r.list(value, doublestar.ValidatePattern)
	case "functions":
		p.Functions = r.list(value, nil)
	case "owns":
		p.Owns = r.list(value, func(pattern string) bool {
			_, err := path.Match(pattern, "")
			return err == nil
		})
	case "schemas":
		p.Schemas = r.text(value)
	case "server":
		p.Server = r.address(value)
	case "registry":
		p.Registry = r.address(value)
	case "connect":
		p.Connect = r.address(value)
	case "server-version":
		var err error
		if p.Version, err = syntax.ParseVersion(r.text(value)); err != nil {
			r.fail(value, "%v", err)
		}
	case "vars":
		if p.Vars == nil {
			p.Vars = map[string]string{}
		}
		r.eachEntry(value, func(name string, _, value ast.Node) { p.Vars[strings.ToUpper(name)] = r.text(value) })
	case "environments":
		r.eachEntry(value, func(name string, _, value ast.Node) {
			r.environments[name], r.names = value, append(r.names, name)
		})
	}
}

// resolve looks through an anchor or an alias.
func (r *reader) resolve(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.AnchorNode:
		r.anchors[n.Name.GetToken().Value] = n.Value
		return n.Value
	case *ast.AliasNode:
		return cmp.Or[ast.Node](r.anchors[n.Value.GetToken().Value], n)
	}
	return n
}

func (r *reader) eachEntry(n ast.Node, visit func(key string, at, value ast.Node)) {
	switch n := r.resolve(n).(type) {
	case nil, *ast.NullNode, *ast.CommentGroupNode:
	case *ast.MappingNode:
		for _, entry := range n.Values {
			if entry.Key.IsMergeKey() {
				r.fail(entry.Key, "<< is not read; put what environments share at the top level")
				continue
			}
			visit(r.text(entry.Key), entry.Key, r.resolve(entry.Value))
		}
	default:
		r.fail(n, "expected keys with values")
	}
}

func (r *reader) text(n ast.Node) string {
	switch n := r.resolve(n).(type) {
	case *ast.LiteralNode:
		return n.Value.Value
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		return n.GetToken().Value
	}
	r.fail(n, "expected a single value")
	return ""
}

// list takes a single value for a list of one. isPattern may be nil.
func (r *reader) list(n ast.Node, isPattern func(string) bool) []string {
	items := []ast.Node{n}
	if sequence, ok := n.(*ast.SequenceNode); ok {
		items = sequence.Values
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = r.text(item)
		if isPattern != nil && !isPattern(texts[i]) {
			r.fail(item, "this is no valid pattern")
		}
	}
	return texts
}

func (r *reader) address(n ast.Node) string {
	text := r.text(n)
	if parsed, err := url.Parse(text); err != nil || parsed.Host == "" {
		r.fail(n, "expected a URL, such as https://ksql.example.com")
	} else if parsed.User != nil {
		r.fail(n, "the project file holds no credentials; give them in the environment")
	}
	return text
}

// Excludes reports whether a file is to be left out. A pattern may start at any folder of
// its path, so that it holds for a copy of the project too.
func (p *Project) Excludes(name string) bool {
	name = strings.TrimPrefix(filepath.ToSlash(filepath.Clean(name)), "/")
	return slices.ContainsFunc(p.Exclude, func(pattern string) bool {
		pattern = "**/" + strings.TrimPrefix(path.Clean(pattern), "/")
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
