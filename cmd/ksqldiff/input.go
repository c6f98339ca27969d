package main

import (
	"errors"
	"slices"

	"github.com/ksqldiff/ksqldiff/internal/parallel"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const (
	stdinPath = "-"
	stdinName = "<stdin>"
)

// read returns the files that the paths name, in order.
func (a *app) read(paths ...string) ([]script.File, error) {
	at := slices.Index(paths, stdinPath)
	if at < 0 {
		return script.ReadFiles(paths...)
	}
	if a.stdinRead {
		return nil, errors.New("standard input can be named only once")
	}
	a.stdinRead = true
	before, beforeErr := a.read(paths[:at]...)
	stdin, stdinErr := script.ReadFile(stdinName, a.stdin)
	after, afterErr := a.read(paths[at+1:]...)
	return slices.Concat(before, []script.File{stdin}, after), errors.Join(beforeErr, stdinErr, afterErr)
}

// load reads the paths as one set of objects, and prints its warnings and notices.
func (a *app) load(paths ...string) (*script.Script, error) {
	return a.loadWith(a.syntaxOptions(), paths...)
}

func (a *app) loadWith(opts []syntax.Option, paths ...string) (*script.Script, error) {
	files, err := a.read(paths...)
	if err != nil {
		return nil, err
	}
	loaded, err := script.ParseFiles(files, opts...)
	if err != nil {
		return nil, err
	}
	a.remark("warning", loaded.Warnings)
	a.remark("notice", loaded.Notices)
	return loaded, nil
}

// rewriter is what normalize or fmt does to the text of one file.
type rewriter func(sql string, opts ...syntax.Option) (text string, warnings []*syntax.Error, err error)

// rewriteEach rewrites the files on all cores, and then hands each sound result
// to use, in order. A broken file does not stop the others.
func (a *app) rewriteEach(paths []string, rewrite rewriter, use func(script.File, string) error) error {
	files, err := a.read(paths...)
	if err != nil {
		return err
	}
	results := make([]struct {
		text     string
		warnings []*syntax.Error
		sound    bool
	}, len(files))
	errs := []error{parallel.Each(len(files), func(i int) (err error) {
		result := &results[i]
		result.text, result.warnings, err = rewrite(files[i].Text, a.syntaxOptions(syntax.WithFilename(files[i].Name))...)
		result.sound = err == nil
		return err
	})}
	for i, result := range results {
		if a.remark("warning", result.warnings); result.sound {
			errs = append(errs, use(files[i], result.text))
		}
	}
	return errors.Join(errs...)
}
