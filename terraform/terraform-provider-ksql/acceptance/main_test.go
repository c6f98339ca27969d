// Package acceptance_test runs the provider, and a small one on SDKv2, under real
// Terraform and OpenTofu against ksqltest. It reaches no other host.
package acceptance_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/ksqldiff/ksqldiff/terraform/terraform-provider-ksql/internal/provider"
)

// TestMain lets a CLI start this binary as either provider, through a link of that name.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "terraform-provider-ksql":
		if err := providerserver.Serve(context.Background(), provider.New, providerserver.ServeOpts{Address: "example.com/ksqldiff/ksql"}); err != nil {
			panic(err)
		}
	case "terraform-provider-ksqlv2":
		plugin.Serve(&plugin.ServeOpts{ProviderFunc: newSDKv2Provider})
	default:
		m.Run()
	}
}

// cli is Terraform or OpenTofu.
type cli struct {
	product, command, variable, oldest string
	// host is part of a provider's default address. It is never contacted.
	host string
	path string
}

func (c cli) hasIdentity() bool { return c.product == "Terraform" }

var clis = [...]cli{
	{product: "Terraform", command: "terraform", variable: "KSQLDIFF_TERRAFORM", oldest: "1.15", host: "registry.terraform.io"},
	{product: "OpenTofu", command: "tofu", variable: "KSQLDIFF_TOFU", oldest: "1.11", host: "registry.opentofu.org"},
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

// eachCLI runs a test under both. They are chosen through the environment, so no
// test here can be parallel.
func eachCLI(t *testing.T, test func(*testing.T, cli)) {
	for i, c := range clis {
		t.Run(c.product, func(t *testing.T) {
			var err error
			if c.path, err = locate[i](); err != nil && os.Getenv(c.variable) != "" {
				t.Fatalf("%s does not name %s %s or later: %v", c.variable, c.product, c.oldest, err)
			} else if err != nil {
				t.Skipf("this test needs %s %s or later: put %s on PATH, or set %s (%v)", c.product, c.oldest, c.command, c.variable, err)
			}
			t.Setenv("TF_ACC_TERRAFORM_PATH", c.path) // or the library would download one
			t.Setenv("TF_ACC_PROVIDER_HOST", c.host)
			t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")
			t.Setenv("CHECKPOINT_DISABLE", "1")
			installFrom(t, "")
			test(t, c)
		})
	}
}

// installFrom limits the CLI to overrides and an empty mirror, which rules out a registry.
func installFrom(t *testing.T, overrides string) {
	file := filepath.Join(t.TempDir(), "cli.tfrc")
	must(t, os.WriteFile(file, fmt.Appendf(nil, "provider_installation {\n%s\nfilesystem_mirror { path = %q }\n}\n", overrides, t.TempDir()), 0o600))
	t.Setenv("TF_CLI_CONFIG_FILE", file)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
