package release_test

import (
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ksqldb/release"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func TestARuleHoldsFromItsRelease(t *testing.T) {
	for _, test := range []struct {
		rule         release.Rule
		before, from string
	}{
		{release.Lambdas, "6.1", "6.2"},
		{release.RecordedChecks, "6.2", "7.0"},
		{release.Retention, "7.3", "8.0"},
		{release.OrReplace, "0.10", "0.11"},
		{release.SourceObjects, "0.21", "0.22"},
		{release.Pause, "0.27", "0.28"},
		{release.FieldStar, "0.26", "0.27"}, // sooner than the rest of 7.3
		{release.RefusesUnfitKey, "0.29", "8.0"},
	} {
		before, _ := syntax.ParseVersion(test.before)
		from, _ := syntax.ParseVersion(test.from)
		if test.rule.In(before) || !test.rule.In(from) || !test.rule.Surely(from) {
			t.Errorf("the rule of %s does not start between %s and %s", test.rule, before, from)
		}
	}
}

func TestNoVersionIsTheNewestThatIsKnown(t *testing.T) {
	var none syntax.Version
	if !release.AllowsZeroGap.In(none) || release.AllowsZeroGap.Surely(none) {
		t.Error("it should follow a known rule, but not surely")
	}
	if release.Unseen.In(none) || release.Unseen.In(release.Newest) {
		t.Error("it should not be a release that nothing was checked against")
	}
}
