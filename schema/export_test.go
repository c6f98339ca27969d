package schema

import "github.com/ksqldiff/ksqldiff/catalog"

// Read converts a schema that refers to no other, without the cost of a file.
func Read(format, text, message string) (*catalog.Schema, error) {
	d, err := parse("s", "s", format, text)
	if err != nil {
		return nil, err
	}
	return d.convert(nil, message)
}
