package secret_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

func TestADumpedConnectorKeepsOnlyPlainValues(t *testing.T) {
	for setting, want := range map[string]bool{
		"connection.url jdbc:postgresql://db:5432/shop": false, "table.whitelist orders, items": false,
		"transforms.a.type org.apache.kafka.connect.transforms.ExtractField$Key": false,
		"db.password ${file:/run/db:password}":                                   false,
		"db.pass x":                                                              true, "azure.sas x": true, "gcs.keyfile x": true, "slack.webhook.url x": true,
		"http.url https://host/in?sig=x": true, "dsn.text user:x@tcp(host)": true, "license.text A1b2C3d4E5f6G7h8i9": true,
	} {
		key, value, _ := strings.Cut(setting, " ")
		if got := secret.InConnector(ast.NewNode(ast.Property, key, ast.NewNode(ast.String, value))); got != want {
			t.Errorf("%s: got %v", setting, got)
		}
	}
}
