// Command terraform-provider-ksql is a Terraform and OpenTofu provider for ksqlDB
// that compares SQL by meaning.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/ksqldiff/ksqldiff/terraform/terraform-provider-ksql/internal/provider"
)

// The reference pages in docs come from the schemas and from examples.
//go:generate go run github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v0.25.0 generate --provider-name ksql

// version is set by the release build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, as under a debugger")
	flag.Parse()
	options := providerserver.ServeOpts{Address: "example.com/ksqldiff/ksql", Debug: *debug}
	if err := providerserver.Serve(context.Background(), provider.New(version), options); err != nil {
		log.Fatal(err)
	}
}
