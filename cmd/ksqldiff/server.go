package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
)

const credentialsHelp = `Credentials come from KSQLDB_USERNAME and KSQLDB_PASSWORD or from KSQLDB_TOKEN,
and certificates from KSQLDB_CA_FILE, KSQLDB_CERT_FILE and KSQLDB_KEY_FILE.`

// serverFlags say where a server's state is read from.
type serverFlags struct {
	url, snapshot string
	timeout       time.Duration
}

func (f *serverFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.url, "server", "", "the `URL` of the ksqlDB server")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 5*time.Minute, "how long to wait for one request")
}

func (f *serverFlags) addSnapshot(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.snapshot, "snapshot", "", "read the server's state from a `FILE` that dump --json wrote")
}

// readState returns the server's state and, unless that is a snapshot, its client.
func (a *app) readState(cmd *cobra.Command, f *serverFlags) (*cluster.State, *client.Client, error) {
	if cmd.Flags().Changed("snapshot") {
		state, err := a.readSnapshot(f.snapshot)
		return state, nil, err
	}
	c, err := client.New(f.url, client.FromEnvironment(), client.WithTimeout(f.timeout), client.WithCommandTimeout(f.timeout))
	if err != nil {
		return nil, nil, err
	}
	state, err := c.State(cmd.Context())
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w", c.URL(), err)
	}
	return state, c, nil
}

func (a *app) readSnapshot(path string) (*cluster.State, error) {
	if path == stdinPath {
		a.stdinRead = true
		return cluster.ReadSnapshot(a.stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	state, err := cluster.ReadSnapshot(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return state, nil
}
