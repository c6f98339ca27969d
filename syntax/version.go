package syntax

import (
	"fmt"
	"strconv"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

// Version is a ksqlDB release, numbered as in Confluent Platform. The zero
// Version is the newest, and also reads the text of every older server.
type Version struct{ Major, Minor int }

var versionPattern = lazy.Regexp(`^v?(\d{1,3})\.(\d{1,3})(?:[.-].*)?$`)

// standalone maps the first 0.x release with a platform's behaviour to it.
var standalone = []struct {
	minor    int
	platform Version
}{
	{29, Version{7, 4}}, {28, Version{7, 3}}, {24, Version{7, 2}}, {22, Version{7, 1}},
	{18, Version{7, 0}}, {15, Version{6, 2}}, {11, Version{6, 1}}, {9, Version{6, 0}},
	{7, Version{5, 5}}, {6, Version{5, 4}},
}

// ParseVersion reads "7.5", "7.5.2-ce" or a standalone release such as
// "0.29.0", which becomes the platform version that behaves like it.
func ParseVersion(text string) (Version, error) {
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("server version %q is not of the form X.Y", text)
	}
	major, _ := strconv.Atoi(parts[1]) // the pattern allows only short digits
	minor, _ := strconv.Atoi(parts[2])
	for _, release := range standalone {
		if major == 0 && minor >= release.minor {
			return release.platform, nil
		}
	}
	version := Version{major, minor}
	if version.IsZero() || version.Before(5, 4) {
		return Version{}, fmt.Errorf("server version %s is older than 5.4, the oldest supported", text)
	}
	return version, nil
}

// Newest returns the latest release that is known. Unlike the zero Version, it
// makes no allowance for older servers.
func Newest() Version { return Version{8, 3} }

// IsZero reports whether no version was chosen.
func (v Version) IsZero() bool { return v == Version{} }

// Before reports whether v is older than major.minor. The zero Version is not.
func (v Version) Before(major, minor int) bool {
	return !v.IsZero() && (v.Major < major || v.Major == major && v.Minor < minor)
}

// String returns "X.Y", or "newest" for the zero Version.
func (v Version) String() string {
	if v.IsZero() {
		return "newest"
	}
	return fmt.Sprintf("%d.%d", v.Major, v.Minor)
}
