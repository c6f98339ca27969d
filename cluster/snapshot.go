package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	snapshotFormat  = "ksqldiff-snapshot"
	snapshotVersion = 1
	maxSnapshotSize = 512 << 20
)

var (
	// ErrNotSnapshot means that the input is not a snapshot, or is a damaged one.
	ErrNotSnapshot = errors.New("not a ksqldiff snapshot")
	// ErrSnapshotVersion means that the snapshot is in a format that this release
	// does not know.
	ErrSnapshotVersion = errors.New("unknown snapshot format version")
)

type snapshotHeader struct {
	Format  string `json:"format"`
	Version int    `json:"formatVersion"`
}

type snapshot struct {
	snapshotHeader
	State
}

// WriteSnapshot writes the canonical form of state as versioned JSON. The same
// state always gives the same bytes, so snapshots can be kept in git.
func WriteSnapshot(w io.Writer, state *State) error {
	if state == nil {
		return errors.New("write snapshot: no state")
	}
	if err := state.validate(); err != nil {
		return fmt.Errorf("write snapshot: %w", err)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	header := snapshotHeader{snapshotFormat, snapshotVersion}
	if err := encoder.Encode(snapshot{header, *state.Canonical()}); err != nil {
		return fmt.Errorf("write snapshot: %w", err)
	}
	return nil
}

// ReadSnapshot reads what [WriteSnapshot] wrote, up to 512 MiB. The file may
// have gained a byte order mark or become UTF-16, as it does in PowerShell.
func ReadSnapshot(r io.Reader) (*State, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxSnapshotSize+1))
	if err != nil {
		return nil, fmt.Errorf("read snapshot: %w", err)
	}
	if len(data) > maxSnapshotSize {
		return nil, fmt.Errorf("read snapshot: larger than %d MiB", maxSnapshotSize>>20)
	}

	// The header goes first, as another version may give the rest another shape.
	var header snapshotHeader
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, damaged(data, err)
	}
	if header.Format != snapshotFormat {
		return nil, fmt.Errorf(`%w: it lacks "format": %q; make one with "ksqldiff dump --json"`,
			ErrNotSnapshot, snapshotFormat)
	}
	if header.Version != snapshotVersion {
		return nil, fmt.Errorf("%w %d: this release reads version %d",
			ErrSnapshotVersion, header.Version, snapshotVersion)
	}

	var state State
	if err := json.Unmarshal(data, &state); err != nil {
		return nil, damaged(data, err)
	}
	if err := state.validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotSnapshot, err)
	}
	return state.Canonical(), nil
}

// damaged adds the line to an error from the JSON decoder.
func damaged(data []byte, err error) error {
	var (
		offset    int64
		badSyntax *json.SyntaxError
		badType   *json.UnmarshalTypeError
	)
	if errors.As(err, &badSyntax) {
		offset = badSyntax.Offset
	} else if errors.As(err, &badType) {
		offset = badType.Offset
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	return fmt.Errorf("%w: line %d: %w", ErrNotSnapshot, line, err)
}

// validate refuses what no server could report, such as the result of a bad merge.
func (s *State) validate() error {
	for _, source := range s.Sources {
		if source.Kind != Stream && source.Kind != Table {
			return fmt.Errorf("source %q is of kind %q, not STREAM or TABLE", source.Name, source.Kind)
		}
	}
	return errors.Join(
		checkNames("source", s.Sources, func(s Source) string { return s.Name }),
		checkNames("query", s.Queries, func(q Query) string { return q.ID }),
		checkNames("type", s.Types, func(t Field) string { return t.Name }),
		checkNames("connector", s.Connectors, func(c Connector) string { return c.Name }),
	)
}

func checkNames[T any](what string, list []T, nameOf func(T) string) error {
	seen := make(map[string]bool, len(list))
	for i, item := range list {
		name := nameOf(item)
		if name == "" {
			return fmt.Errorf("%s number %d has no name", what, i+1)
		}
		if seen[name] {
			return fmt.Errorf("%s %q is listed twice", what, name)
		}
		seen[name] = true
	}
	return nil
}
