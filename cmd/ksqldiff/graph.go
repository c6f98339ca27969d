package main

import (
	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/deps"
)

func (a *app) graphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph [--format text|mermaid|dot] [PATH...]",
		Short: "Draw what reads and writes what",
	}
	format := addFormatFlag(cmd, "text", "mermaid", "dot")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		loaded, err := a.loadOwn(paths)
		if err != nil {
			return err
		}
		graph := deps.New(loaded, deps.WithVersion(a.version))
		if _, err := graph.CreateAll(); err != nil { // a cycle of definitions
			return err
		}
		switch *format {
		case "mermaid":
			return graph.WriteMermaid(a.stdout)
		case "dot":
			return graph.WriteDOT(a.stdout)
		}
		return graph.WriteTree(a.stdout)
	}
	return cmd
}
