package engine

import (
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/definition"
	"github.com/ksqldiff/ksqldiff/internal/pool"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// Workspace is pooled memory for the usual call, which is about one definition or two.
// Nothing that comes from it may be kept past Close, not even a name.
type Workspace struct {
	Arena Arena

	size  int
	count int
	texts [2]struct {
		reader     *ast.Reader
		file       ast.File
		definition script.Definition
	}
}

var workspaces pool.Pool[Workspace]

// NewWorkspace returns one for texts of about that many bytes.
func NewWorkspace(size int) *Workspace {
	w := workspaces.Get(size)
	w.size = size
	return w
}

// Read returns the definition of a stream, a table or an INSERT INTO, or nil if the text
// is anything but just that. The caller then takes its general route.
func (w *Workspace) Read(text string, options syntax.Options) *script.Definition {
	t := &w.texts[w.count]
	w.count++
	t.reader = ast.NewReaderWith(text, options)
	statement := t.reader.Only()
	if statement == nil || !statement.Kind.CreatesSource() && statement.Kind != ast.InsertInto {
		return nil
	}
	kind, name, query := definition.Identify(statement)
	t.file.Name, t.file.Text = options.Filename, t.reader.Text()
	t.definition.Key = identity.Key{Kind: identity.Kind(kind), Name: name, Query: query}
	t.definition.Statement = ast.Statement{Node: statement, File: &t.file}
	return &t.definition
}

// Close hands the memory on.
func (w *Workspace) Close() {
	for i := range w.count {
		w.texts[i].reader.Close()
	}
	clear(w.texts[:w.count])
	w.count = 0
	w.Arena.Reset()
	workspaces.Put(w, w.size)
}
