package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ksqldiff/ksqldiff/internal/parallel"
	"github.com/ksqldiff/ksqldiff/internal/project"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const (
	stdinPath = "-"
	stdinName = "<stdin>"
)

// readText reads a file that is not KSQL, in UTF-8 or, with a byte order mark, UTF-16.
func readText(path string) (string, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(saved))
	return text, err
}

// orProjects returns the paths or, if there are none, those of the project file.
func (a *app) orProjects(paths []string) ([]string, error) {
	if len(paths) == 0 {
		paths = a.project.Paths
	}
	if len(paths) == 0 {
		return nil, errors.New("name the PATH of the scripts, or give paths in " + project.FileName)
	}
	return paths, nil
}

// readOwn is read without any file that the project excludes. A hook names such files too.
func (a *app) readOwn(paths ...string) ([]script.File, error) {
	files, err := a.read(paths...)
	return slices.DeleteFunc(files, func(file script.File) bool { return a.excludes(file.Name) }), err
}

func (a *app) excludes(path string) bool {
	return a.project.Exclude != nil && a.project.Excludes(relative(path))
}

// read returns the files that the paths name, in order. What the project excludes is left
// out, unless it is asked for by a path that is excluded itself.
func (a *app) read(paths ...string) ([]script.File, error) {
	at := slices.Index(paths, stdinPath)
	if at < 0 {
		files, err := script.ReadFiles(paths...)
		asked := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !a.excludes(path) })
		return slices.DeleteFunc(files, func(file script.File) bool {
			return a.excludes(file.Name) && !slices.ContainsFunc(asked, func(path string) bool {
				return strings.HasPrefix(relative(file.Name), relative(path))
			})
		}), err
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

// relative returns a path as it is from the working directory.
func relative(path string) string {
	if !filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	here, _ := os.Getwd() // without it, Rel fails
	if short, err := filepath.Rel(here, path); err == nil {
		return short
	}
	return filepath.Clean(path)
}

// parse returns what could be read beside an error too.
func (a *app) parse(files []script.File, opts []syntax.Option) (*script.Script, error) {
	parsed, err := script.ParseFiles(files, opts...)
	if a.unused == nil {
		a.unused = map[string]bool{}
		for _, assignment := range a.variableFlags {
			name, _, _ := strings.Cut(assignment, "=")
			a.unused[name] = true
		}
	}
	maps.DeleteFunc(a.unused, func(name string, _ bool) bool { return parsed.History.UsedVariables[strings.ToUpper(name)] })
	return parsed, err
}

// load reads the paths as one set of objects, and prints its warnings and notices.
func (a *app) load(paths ...string) (*script.Script, error) {
	return a.loadWith(a.syntaxOptions(a.project), paths...)
}

// loadOwn is load for a command's PATH arguments.
func (a *app) loadOwn(paths []string) (*script.Script, error) {
	paths, err := a.orProjects(paths)
	if err != nil {
		return nil, err
	}
	return a.load(paths...)
}

func (a *app) loadWith(opts []syntax.Option, paths ...string) (*script.Script, error) {
	files, err := a.read(paths...)
	if err != nil {
		return nil, err
	}
	loaded, err := a.parse(files, opts)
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
	paths, err := a.orProjects(paths)
	if err != nil {
		return err
	}
	files, err := a.readOwn(paths...)
	if err != nil {
		return err
	}
	texts, warnings, errs := make([]string, len(files)), make([][]*syntax.Error, len(files)), make([]error, len(files))
	opts := slices.Clip(a.syntaxOptions(a.project))
	parallel.Each(len(files), func(i int) {
		texts[i], warnings[i], errs[i] = rewrite(files[i].Text, append(opts, syntax.WithFilename(files[i].Name))...)
	})
	for i, file := range files {
		a.remark("warning", warnings[i])
		if errs[i] == nil {
			errs[i] = use(file, texts[i])
		}
	}
	return errors.Join(errs...)
}
