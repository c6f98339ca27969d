package script

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/maruel/natural"

	"github.com/ksqldiff/ksqldiff/internal/arena"
	"github.com/ksqldiff/ksqldiff/internal/parallel"
	"github.com/ksqldiff/ksqldiff/syntax"
)

// File is a named text, exactly as it was saved.
type File struct{ Name, Text string }

// ReadFiles reads each path in turn. A folder stands for its .sql and .ksql
// files at any depth, in natural name order (V2 before V10). Hidden files and folders
// are passed over, links are followed, and a file that is reached twice is read once.
func ReadFiles(paths ...string) ([]File, error) {
	finder := finder{visited: map[string]bool{}}
	for _, path := range paths {
		if err := finder.add(path, true); err != nil {
			return nil, err
		}
	}
	files := make([]File, len(finder.names))
	errs := make([]error, len(files))
	parallel.Each(len(files), func(i int) { files[i], errs[i] = readNamed(finder.names[i]) })
	return files, errors.Join(errs...)
}

func readNamed(name string) (File, error) {
	opened, err := os.Open(name)
	if err != nil {
		return File{}, err
	}
	defer opened.Close()
	return ReadFile(name, opened)
}

// ReadFile reads one text, such as standard input, up to [syntax.MaxInputSize].
func ReadFile(name string, from io.Reader) (File, error) {
	text, err := io.ReadAll(io.LimitReader(from, syntax.MaxInputSize+1))
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > syntax.MaxInputSize {
		return File{}, fmt.Errorf("%s:1:1: the text is larger than the limit of %d MiB", name, syntax.MaxInputSize>>20)
	}
	return File{name, arena.View(text)}, nil
}

type finder struct {
	names   []string
	visited map[string]bool // by real, absolute path
}

// add adds a path that the user named, or one that a link in a folder leads to.
func (f *finder) add(path string, named bool) error {
	info, err := os.Stat(path)
	if err != nil {
		if !named && !isScript(path) && errors.Is(err, os.ErrNotExist) {
			return nil // a dangling link to something else
		}
		return err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil { // a pipe, as from <(git show ...), has no real path
		resolved = path
	}
	resolved, err = filepath.Abs(resolved)
	if err != nil {
		return err
	}
	return f.addReal(path, resolved, info.IsDir(), named)
}

func (f *finder) addReal(path, resolved string, isFolder, named bool) error {
	if f.visited[resolved] || !isFolder && !named && !isScript(path) {
		return nil
	}
	f.visited[resolved] = true
	if !isFolder {
		f.names = append(f.names, path)
		return nil
	}
	entries, err := os.ReadDir(path)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return compareNames(a.Name(), b.Name()) })
	for _, entry := range entries {
		switch name := entry.Name(); {
		case err != nil:
			return err
		case strings.HasPrefix(name, "."): // an editor's history, a lock or a copy of another version
		case entry.Type()&os.ModeSymlink != 0:
			err = f.add(filepath.Join(path, name), false)
		default:
			err = f.addReal(filepath.Join(path, name), filepath.Join(resolved, name), entry.IsDir(), false)
		}
	}
	return err
}

func isScript(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".sql" || extension == ".ksql"
}

func compareNames(a, b string) int {
	switch {
	case natural.Less(a, b):
		return -1
	case natural.Less(b, a):
		return 1
	}
	return strings.Compare(a, b)
}
