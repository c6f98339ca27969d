package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/project"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/script"
)

func (a *app) dumpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dump (--server URL | --snapshot FILE) [--json] [--out DIR]",
		Short: "Write a script or a project that rebuilds a server, or a snapshot of it",
		Long:  "Write a script or a project that rebuilds a server, or a snapshot of it.\n\n" + credentialsHelp,
		Args:  cobra.NoArgs,
	}
	o := a.outsideOf(cmd).withServer().withSnapshot()
	asJSON := cmd.Flags().Bool("json", false, "write the snapshot that --snapshot reads")
	out := cmd.Flags().String("out", "", "write a project into `DIR`; or one file, with --json or a name that ends in .sql")
	cmd.RunE = func(*cobra.Command, []string) error {
		s, err := o.reach()
		switch {
		case err != nil:
			return err
		case s.state == nil:
			return errors.New("name the server with --server, --snapshot or --env")
		case *out != "" && !*asJSON && !slices.Contains([]string{".sql", ".ksql"}, strings.ToLower(filepath.Ext(*out))):
			return o.dumpProject(s, *out)
		}
		text, err := a.dumpText(s.state, *asJSON)
		if err != nil || *out == "" {
			fmt.Fprint(a.stdout, text)
			return err
		}
		return os.WriteFile(*out, []byte(text), 0o666)
	}
	return cmd
}

func (a *app) dumpText(state *cluster.State, asJSON bool) (string, error) {
	if asJSON {
		var snapshot strings.Builder
		err := cluster.WriteSnapshot(&snapshot, state)
		return snapshot.String(), err
	}
	text, notices, err := plan.Dump(state, plan.WithVersion(a.version))
	for _, notice := range notices {
		a.say("notice: %s", notice)
	}
	return text, err
}

// dumpProject never writes over a project, whose files may hold what no server has.
func (o *outside) dumpProject(s services, dir string) error {
	const folder = "ksql"
	for _, name := range []string{folder, project.FileName} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists already, so nothing was written", filepath.Join(dir, name))
		}
	}
	files, notices, err := plan.DumpFiles(s.state, plan.WithVersion(o.version))
	if err != nil {
		return err
	}
	for _, notice := range notices {
		o.say("notice: %s", notice)
	}
	settings := "paths: [" + folder + "]\n"
	if s.server != nil {
		settings += fmt.Sprintf("environments:\n  default:\n    server: %q\n", s.server.URL())
		if s.connect != nil {
			settings += fmt.Sprintf("    connect: %q\n", s.connect.URL())
		}
	}
	for i := range files {
		files[i].Name = filepath.Join(folder, files[i].Name)
	}
	errs := []error{os.MkdirAll(filepath.Join(dir, folder), 0o777)}
	for _, file := range append(files, script.File{Name: project.FileName, Text: settings}) {
		path := filepath.Join(dir, file.Name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(file.Text), 0o666))
	}
	return errors.Join(errs...)
}
