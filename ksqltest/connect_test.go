package ksqltest_test

import (
	"errors"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/ksqltest"
)

func TestConnectSharesConnectorsWithKSQL(t *testing.T) {
	server, c := start(t,
		"CREATE SINK CONNECTOR feed WITH ('connector.class'='FileSource', 'topic'='t', 'password'='old')",
		ksqltest.WithConnectorClasses("com.example.FileSourceConnector"))
	connect, err := client.NewConnect(server.ConnectURL, client.WithAttempts(1))
	must(t, errors.Join(err, server.FailConnector("FEED")))
	expect := func(password, status string) map[string]string {
		t.Helper()
		all, err := connect.Connectors(t.Context())
		must(t, err)
		described, err := c.DescribeConnector(t.Context(), "FEED")
		must(t, err)
		equal(t, all["FEED"].Status, described)
		equal(t, []string{all["FEED"].Config["password"], described.Status, described.Kind},
			[]string{password, status, "SOURCE"})
		return all["FEED"].Config
	}
	config := expect("old", "FAILED")
	must(t, connect.Configure(t.Context(), "FEED", config))
	expect("old", "FAILED")

	config["password"] = "new"
	must(t, connect.Validate(t.Context(), "FEED", config))
	once(server, ksqltest.LoseReply)
	matches(t, connect.Configure(t.Context(), "FEED", config), client.ErrOutcomeUnknown)
	expect("new", "RUNNING")

	for key, want := range map[string]string{"tasks.max": "Not a number", "connector.class": "Failed to find"} {
		bad := map[string]string{"connector.class": "FileSource"}
		bad[key] = "nonsense"
		refused(t, connect.Validate(t.Context(), "FEED", bad), want)
		refused(t, connect.Configure(t.Context(), "FEED", bad), want)
	}
	expect("new", "RUNNING")

	must(t, connect.Configure(t.Context(), "other", config))
	equal(t, len(server.State().Connectors), 2)
	equal(t, len(server.State().Topics), 0)
	refused(t, server.FailConnector("feed"), "not found")
}
