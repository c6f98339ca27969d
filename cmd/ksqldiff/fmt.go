package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/script"
)

func (a *app) fmtCommand() *cobra.Command {
	var write, list, showDiff bool
	cmd := &cobra.Command{
		Use:   "fmt [-w] [-l] [-d] PATH...",
		Short: "Lay scripts out for people, keeping comments",
		Long: `Lay scripts out for people, keeping comments. With no flag, print the result.
With -l or -d but not -w, exit with 1 if a file is not formatted.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			if write && slices.Contains(paths, stdinPath) {
				return errors.New("-w cannot rewrite standard input")
			}
			differs := false
			err := a.rewriteEach(paths, format.StringWithWarnings, func(file script.File, text string) error {
				if !write && !list && !showDiff {
					_, err := a.stdout.WriteString(text)
					return err
				}
				if text == file.Text {
					return nil
				}
				if differs = true; list {
					fmt.Fprintln(a.stdout, file.Name)
				}
				if showDiff {
					fmt.Fprint(a.stdout, udiff.Unified(file.Name+".orig", file.Name, file.Text, text))
				}
				if write {
					return replaceFile(file.Name, text)
				}
				return nil
			})
			if err == nil && differs && !write {
				return errDifferent
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&write, "write", "w", false, "rewrite the files that are not formatted")
	cmd.Flags().BoolVarP(&list, "list", "l", false, "list the files that are not formatted")
	cmd.Flags().BoolVarP(&showDiff, "diff", "d", false, "print what would change")
	return cmd
}

// replaceFile keeps the file's mode and, where name is a link, the link.
func replaceFile(name, text string) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	return atomic.WriteFile(target, strings.NewReader(text))
}
