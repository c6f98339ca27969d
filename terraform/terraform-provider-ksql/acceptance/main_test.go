// Package acceptance_test runs the provider, and small ones on each adapter, under real
// Terraform and OpenTofu against ksqltest. It reaches no other host.
package acceptance_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-version"
)

// TestMain lets a CLI start this binary as any of the providers, through a link of that name.
func TestMain(m *testing.M) {
	if name, ok := strings.CutPrefix(filepath.Base(os.Args[0]), "terraform-provider-"); ok {
		providers[name]()
		return
	}
	m.Run()
}

// cli is Terraform or OpenTofu.
type cli struct {
	product, command, variable, oldest string
	path                               string
}

// isTerraform tells the one that has resource identities and queries.
func (c cli) isTerraform() bool { return c.product == "Terraform" }

var clis = [...]cli{
	{product: "Terraform", command: "terraform", variable: "KSQLDIFF_TERRAFORM", oldest: "1.15"},
	{product: "OpenTofu", command: "tofu", variable: "KSQLDIFF_TOFU", oldest: "1.11"},
}

var locate = [len(clis)]func() (string, error){sync.OnceValues(clis[0].locate), sync.OnceValues(clis[1].locate)}

func (c cli) locate() (string, error) {
	path := os.Getenv(c.variable)
	if path == "" {
		path = c.command
	}
	path, err := exec.LookPath(path)
	if err != nil {
		return "", err
	}
	command := exec.Command(path, "version")
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s version: %w", path, err)
	}
	match := regexp.MustCompile(`^` + c.product + ` v(\d+\.\d+\.\d+)`).FindStringSubmatch(string(output))
	if match == nil || version.Must(version.NewVersion(match[1])).LessThan(version.Must(version.NewVersion(c.oldest))) {
		first, _, _ := strings.Cut(string(output), "\n")
		return "", fmt.Errorf("%s is %s", path, first)
	}
	return filepath.Abs(path)
}

func findCLI(t testing.TB, i int) cli {
	c := clis[i]
	path, err := locate[i]()
	if err != nil && os.Getenv(c.variable) != "" {
		t.Fatalf("%s does not name %s %s or later: %v", c.variable, c.product, c.oldest, err)
	} else if err != nil {
		t.Skipf("this needs %s %s or later: put %s on PATH, or set %s (%v)", c.product, c.oldest, c.command, c.variable, err)
	}
	c.path = path
	return c
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
