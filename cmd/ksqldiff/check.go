package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/script"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [--context PATH | --snapshot FILE | --server URL] [PATH...]",
		Short: "Say what a server would refuse, and what is probably a mistake",
		Long: "Say what a server would refuse (an error), and what it accepts but is probably a\n" +
			"mistake (a warning). It exits with 1 if there is an error.\n\n" + credentialsHelp,
	}
	o := a.outsideOf(cmd).withCatalog().withServer().withSnapshot()
	format := addFormatFlag(cmd, "text", "json", "github", "sarif")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		problems, err := o.check(paths)
		if err != nil {
			return err
		}
		switch *format {
		case "json":
			err = a.printJSON(map[string][]check.Problem{"problems": append([]check.Problem{}, problems...)})
		case "github":
			render.Annotations(a.stdout, problems)
		case "sarif":
			err = a.printJSON(render.SARIF(problems, releaseVersion()))
		default:
			a.style().Problems(a.stdout, problems)
		}
		if err == nil && hasError(problems) {
			return errDifferent
		}
		return err
	}
	return cmd
}

func hasError(problems []check.Problem) bool {
	return slices.ContainsFunc(problems, func(p check.Problem) bool { return p.Severity == check.Error })
}

func (o *outside) check(paths []string) ([]check.Problem, error) {
	s, err := o.reach()
	if err != nil {
		return nil, err
	}
	known, err := o.catalog()
	if err != nil {
		return nil, err
	}
	if s.state != nil {
		known = known.With(script.FromState(s.state))
	}
	part, err := o.readPart(paths, known)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(check.Script(part.script, check.WithCatalog(part.known)), func(p check.Problem) bool {
		return !part.named[p.File]
	}), nil
}

// part is some files, set into their project.
type part struct {
	// script holds what could be read, and faults what could not.
	script *script.Script
	faults error
	known  *catalog.Catalog
	// named holds the names of the files in script that were asked for.
	named map[string]bool
}

// readPart reads files of the project along with the rest of it, since a later file may
// amend an earlier one. For any other files the project is the context.
func (o *outside) readPart(paths []string, known *catalog.Catalog) (part, error) {
	own, err := o.orProjects(paths)
	if err != nil {
		return part{}, err
	}
	files, err := o.readOwn(own...)
	var whole []script.File
	if err == nil && len(paths) > 0 && len(o.context) == 0 {
		whole, err = o.read(o.project.Paths...)
	}
	if err != nil {
		return part{}, err
	}
	p := part{known: known, named: map[string]bool{}}
	wanted := map[string]string{}
	for _, file := range files {
		p.named[file.Name], wanted[relative(file.Name)] = true, file.Name
	}
	found := 0
	for i, file := range whole {
		if name, ok := wanted[relative(file.Name)]; ok {
			whole[i].Name, found = name, found+1
		}
	}
	if found == len(files) && whole != nil {
		files = whole
	} else if whole != nil {
		context, _ := o.parse(whole, o.syntaxOptions(o.project)) // its faults are not those of these files
		p.known = known.With(context)
	}
	p.script, p.faults = o.parse(files, o.syntaxOptions(o.project))
	return p, nil
}
