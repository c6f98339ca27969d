package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/plan"
)

func (a *app) dumpCommand() *cobra.Command {
	var (
		server serverFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "dump (--server URL | --snapshot FILE) [--json]",
		Short: "Print a script that rebuilds a server, or a snapshot of it",
		Long:  "Print a script that rebuilds a server, or a snapshot of it.\n\n" + credentialsHelp,
		Args:  cobra.NoArgs,
	}
	server.add(cmd)
	server.addSnapshot(cmd)
	cmd.MarkFlagsOneRequired("server", "snapshot")
	cmd.MarkFlagsMutuallyExclusive("server", "snapshot")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the snapshot that --snapshot reads")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		state, _, err := a.readState(cmd, &server)
		if err != nil {
			return err
		}
		if asJSON {
			return cluster.WriteSnapshot(a.stdout, state)
		}
		text, notices, err := plan.Dump(state, plan.WithVersion(a.version))
		for _, notice := range notices {
			fmt.Fprintln(a.stderr, "notice:", render.Visible(notice.String()))
		}
		fmt.Fprint(a.stdout, text)
		return err
	}
	return cmd
}
