package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/normalize"
	"github.com/ksqldiff/ksqldiff/script"
)

func (a *app) normalizeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "normalize [PATH...]",
		Short: "Print canonical text, one statement a line",
		Long:  "Print canonical text, one statement a line. A connector's secrets are printed as they are.",
		RunE: func(_ *cobra.Command, paths []string) error {
			return a.rewriteEach(paths, normalize.StringWithWarnings, func(_ script.File, text string) (err error) {
				if text != "" {
					_, err = fmt.Fprintln(a.stdout, text)
				}
				return err
			})
		},
	}
}
