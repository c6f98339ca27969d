package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func codes(s *script.Script) string {
	var all []string
	for _, f := range s.History.Findings {
		all = append(all, string(f.Code))
	}
	return strings.Join(all, " ")
}

func filterOn(text string) string {
	return "CREATE STREAM B AS SELECT * FROM A WHERE X = '" + text + "' EMIT CHANGES;"
}

func TestVariablesInAString(t *testing.T) {
	for name, test := range map[string]struct {
		variables            map[string]string
		written, want, codes string
	}{
		"a value":                          {map[string]string{"r": "EU"}, "in ${R}", "in EU", ""},
		"two dollars escape":               {map[string]string{"f": "AVRO"}, "$${f}", "${f}", ""},
		"a value outranks the default":     {map[string]string{"r": "EU"}, "${r:-US}", "EU", ""},
		"the default":                      {map[string]string{"other": "x"}, "${r:-US}", "US", ""},
		"a value is not substituted again": {map[string]string{"a": "${b}", "b": "x"}, "${a}", "${b}", ""},
		"a misspelt name": {map[string]string{"regoin": "EU"}, "${region}", "${region}",
			"undefined_variable"},
		"no default with no variable": {nil, "${r:-US}", "${r:-US}", "undefined_variable"},
		"no escape with no variable":  {nil, "$${f}", "$${f}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(script.Parse(filterOn(test.written), syntax.WithVariables(test.variables)))
			expect(t, definitions(s), filterOn(test.want))
			expect(t, codes(s), test.codes)
		})
	}
}

func TestAnUndefinedVariableIsNamedAndAnUnusedOneKnown(t *testing.T) {
	variables := syntax.WithVariables(map[string]string{"regoin": "EU", "stage": "dev"})
	s := must(script.Parse(filterOn("${stage}-${region}"), variables))
	expect(t, s.History.Findings[0].Message, "the variable ${region} is not defined")
	expect(t, fmt.Sprint(s.History.UsedVariables), "map[STAGE:true]")
}

func TestOnlyConnectsOwnPlaceholdersPassInAConnector(t *testing.T) {
	for value, want := range map[string]string{
		"kafka_${topic}":                 "",
		"${topic}-${timestamp}":          "",
		"${file:/etc/secrets.txt:token}": "",
		"${env:PASSWORD}":                "",
		"${password}":                    "undefined_variable",
	} {
		s := must(script.Parse("CREATE SINK CONNECTOR c WITH ('x'='" + value + "');"))
		if got := codes(s); got != want || !strings.Contains(definitions(s), value) {
			t.Errorf("%s: got %q and %s, want %q", value, got, definitions(s), want)
		}
	}
	expect(t, codes(must(script.Parse(filterOn("${topic}")))), "undefined_variable")
}

func TestBareDashesAreAFindingButStillReadAsAServerDoes(t *testing.T) {
	s := must(script.Parse("CREATE STREAM b AS SELECT * FROM a\n--\nWHERE x > 1\n;"))
	expect(t, definitions(s), b)
	expect(t, codes(s), "hidden_line")
}
