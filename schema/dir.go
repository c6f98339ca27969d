package schema

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
)

var formatsByExtension = map[string]string{
	".avsc": property.Avro, ".proto": property.Protobuf, ".json": property.JSONSchema,
}

// Dir returns the schemas in a folder, in files named <subject>.avsc, .proto or
// .json. They may be UTF-8, or UTF-16 with a byte order mark, and each is read
// when it is first needed.
//
// A schema may use the others, in subfolders too: an Avro type by its name, and a
// Protobuf import or a $ref by its path. Files have no IDs, so the subject's file
// answers for any ID, and is its only version. The level is "".
func Dir(path string) (catalog.Schemas, error) {
	d := &dir{files: library{}, subjects: map[string][]string{}}
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil && name == "." {
			return errors.Unwrap(err) // it would name the folder "."
		} else if err != nil {
			return err
		} else if name != "." && strings.HasPrefix(file.Name(), ".") && file.IsDir() {
			return fs.SkipDir
		} else if !file.IsDir() {
			d.add(filepath.Join(path, name), name)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the schemas in %s: %w", path, err)
	}
	return d, nil
}

type dir struct {
	files    library
	subjects map[string][]string // the files of each
	found    memo[[2]string, *catalog.Schema]
}

func (d *dir) add(file, name string) {
	extension := path.Ext(name)
	format, subject := formatsByExtension[strings.ToLower(extension)], strings.TrimSuffix(name, extension)
	if format == "" {
		return
	}
	d.subjects[subject] = append(d.subjects[subject], name)
	d.files[name] = entry{format, sync.OnceValues(func() (*document, error) {
		text, err := readFile(file)
		if err != nil {
			return nil, err
		}
		return parse(file, name, format, string(text))
	})}
}

// readFile reads just enough to tell that a file is too large.
func readFile(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name) // opening a pipe would wait
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxSize+1))
}

// open returns nil if the subject has no file.
func (d *dir) open(subject string) (*document, error) {
	switch names := d.subjects[subject]; len(names) {
	case 0:
		return nil, nil
	case 1:
		return d.files[names[0]].open()
	default:
		return nil, fmt.Errorf("the subject %s has several files: %s", subject, strings.Join(names, ", "))
	}
}

func (d *dir) Find(subject string, _ int, message string) (*catalog.Schema, error) {
	doc, err := d.open(subject)
	if doc == nil {
		return nil, err
	}
	return d.found.get([2]string{subject, message}, func() (*catalog.Schema, error) {
		return doc.convert(d.files, message)
	})
}

func (d *dir) History(subject string) (string, []*catalog.Schema, error) {
	doc, err := d.open(subject)
	if doc == nil {
		return "", nil, err
	}
	return "", []*catalog.Schema{doc.version(d.files)}, nil
}
