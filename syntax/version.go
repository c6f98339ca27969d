package syntax

import (
	"fmt"
	"strconv"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// Version is a ksqlDB release: one of Confluent Platform, such as 7.6, or a
// standalone one, such as 0.29. The zero Version is the newest, and also reads
// the text of every older server.
type Version struct{ Major, Minor int }

var versionPattern = lazy.Regexp(`^v?(\d{1,3})\.(\d{1,3})(?:[.-].*)?$`)

// ParseVersion reads a version as a server reports it: "7.5", "7.5.2-ce" or "0.29.0".
func ParseVersion(text string) (Version, error) {
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("server version %q is not of the form X.Y", text)
	}
	major, _ := strconv.Atoi(parts[1]) // the pattern allows only short digits
	minor, _ := strconv.Atoi(parts[2])
	if major > 5 || major == 5 && minor >= 4 || major == 0 && minor >= 6 {
		return Version{major, minor}, nil
	}
	return Version{}, fmt.Errorf("server version %s is older than 5.4 and 0.6, the oldest supported", text)
}

// String returns "X.Y", or "newest" for the zero Version.
func (v Version) String() string {
	if v == (Version{}) {
		return "newest"
	}
	return fmt.Sprintf("%d.%d", v.Major, v.Minor)
}
