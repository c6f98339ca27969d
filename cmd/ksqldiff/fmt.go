package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/format"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/script"
)

func (a *app) fmtCommand() *cobra.Command {
	var write, list, showDiff bool
	cmd := &cobra.Command{
		Use:   "fmt [-w] [-l] [-d] [PATH...]",
		Short: "Lay scripts out for people, keeping comments",
		Long: `Lay scripts out for people, keeping comments. With no flag, print the result.
With -l or -d but not -w, exit with 1 if a file is not formatted.`,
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
				differs = true
				if list {
					fmt.Fprintln(a.stdout, render.Visible(file.Name))
				}
				if showDiff {
					fmt.Fprint(a.stdout, udiff.Unified(render.Visible(file.Name)+".orig", render.Visible(file.Name), file.Text, text))
				}
				if write {
					return rewriteFile(file, text)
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

// rewriteFile writes into the file itself, which keeps its owner, mode and links. A copy
// of the old text outlasts a write that fails.
func rewriteFile(file script.File, text string) error {
	backup, err := os.CreateTemp(filepath.Dir(file.Name), ".ksqldiff-*.orig")
	if err != nil {
		return err
	}
	_, err = backup.WriteString(file.Text)
	if err := errors.Join(err, backup.Close()); err != nil {
		return errors.Join(err, os.Remove(backup.Name()))
	}
	err = os.WriteFile(file.Name, []byte(text), 0o666)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; its old text is in %s", err, backup.Name())
	}
	return errors.Join(err, os.Remove(backup.Name()))
}
