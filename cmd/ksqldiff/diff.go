package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/script"
	"github.com/ksqldiff/ksqldiff/syntax"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [--observed] [--context PATH] OLD NEW",
		Short: "Say what changed, whether it can be done in place, and what it risks",
		Args:  cobra.ExactArgs(2),
	}
	o := a.outsideOf(cmd).withCatalog()
	format := addFormatFlag(cmd, "text", "json", "markdown")
	observed := cmd.Flags().Bool("observed", false, "OLD is the text that a server stored")
	cmd.Flags().StringVar(&o.topicPrefix, "topic-prefix", "", "the server's ksql.output.topic.name.prefix")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		report, err := o.compare(paths[0], paths[1], *observed)
		if err != nil {
			return err
		}
		switch *format {
		case "json":
			err = a.printJSON(report)
		case "markdown":
			render.Markdown(a.stdout, report)
		default:
			a.style().Report(a.stdout, report)
		}
		differs, errs := !report.Same(), []error{err}
		for _, object := range report.Objects {
			differs = differs || len(object.Hazards) > 0
			for i := 0; object.Refused && i < len(object.Problems); i++ {
				errs = append(errs, object.Problems[i])
			}
		}
		err = errors.Join(errs...)
		if err == nil && differs {
			return errDifferent
		}
		return err
	}
	return cmd
}

func (o *outside) compare(oldPath, newPath string, observed bool) (*diff.Report, error) {
	oldOptions := o.syntaxOptions(o.project)
	opts := []diff.Option{diff.WithVersion(o.version), diff.WithTopicPrefix(o.topicPrefix)}
	if observed {
		oldOptions, opts = []syntax.Option{syntax.WithVersion(echo.Version(o.version))}, append(opts, diff.Observed())
	}
	known, knownErr := o.catalog()
	old, oldErr := o.loadWith(oldOptions, oldPath)
	updated, newErr := o.load(newPath)
	if err := errors.Join(knownErr, oldErr, newErr); err != nil {
		return nil, err
	}
	if len(o.context) == 0 && (!definesAllItUses(old) || !definesAllItUses(updated)) {
		opts = append(opts, diff.Partial())
	}
	return diff.CompareScripts(old, updated, append(opts, diff.WithCatalog(known))...)
}

func definesAllItUses(s *script.Script) bool {
	return !slices.ContainsFunc(s.Definitions, func(d *script.Definition) bool {
		return slices.ContainsFunc(d.Needs(), func(slot identity.Key) bool { return s.Lookup(slot) == nil })
	})
}
