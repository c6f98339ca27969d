// Package layout_test holds the rules about the repository as a whole.
package layout_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ksqldiff/ksqldiff/"

// layers lists the public packages. Each may import only from earlier rows.
var layers = [][]string{
	{"syntax"},
	{"normalize", "format", "cluster"},
	{"identity", "client"},
	{"script"},
	{"catalog", "deps"},
	{"check", "diff", "schema"},
	{"plan", "ksqltest", "diff/cmpksql"},
	{"apply"},
	{"terraform/statement"},
	{"terraform/lifecycle"},
}

func dependencies(t *testing.T, pkg string) []string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{join .Deps "\n"}}`, module+pkg).CombinedOutput()
	if err != nil {
		t.Fatalf("go list %s: %v\n%s", pkg, err, out)
	}
	return strings.Fields(string(out))
}

func TestPackagesImportOnlyFromEarlierLayers(t *testing.T) {
	mayUseNetwork := []string{"client", "schema", "ksqltest", "apply", "terraform/lifecycle"}
	for i, row := range layers {
		forbidden := slices.Concat(layers[i:]...)
		for _, pkg := range row {
			for _, dependency := range dependencies(t, pkg) {
				if slices.Contains(forbidden, strings.TrimPrefix(dependency, module)) && strings.HasPrefix(dependency, module) {
					t.Errorf("%s imports %s", pkg, dependency)
				}
				if dependency == "net/http" && !slices.Contains(mayUseNetwork, pkg) {
					t.Errorf("%s links net/http", pkg)
				}
				if strings.Contains(dependency, "emicklei/proto") && !slices.Contains(mayUseNetwork, pkg) || strings.Contains(dependency, "yaml") {
					t.Errorf("%s links %s", pkg, dependency)
				}
				if strings.Contains(dependency, "go-cmp") && pkg != "diff/cmpksql" {
					t.Errorf("%s links go-cmp", pkg)
				}
			}
		}
	}
}

func TestTheRootModuleStaysLight(t *testing.T) {
	goMod, err := os.ReadFile("../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`(?m)^go 1\.24\r?$`).Match(goMod) {
		t.Error("a go line above 1.24 raises that of every program that imports us")
	}
	if heavy := regexp.MustCompile(`replace|toolchain|hashicorp|pingcap|vitess|protobuf`).Find(goMod); heavy != nil {
		t.Errorf("go.mod has %q, which belongs in a nested module", heavy)
	}
}
