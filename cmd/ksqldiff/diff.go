package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/echo"
	"github.com/ksqldiff/ksqldiff/internal/render"
)

func (a *app) diffCommand() *cobra.Command {
	var (
		observed, asJSON bool
		context          []string
		topicPrefix      string
	)
	cmd := &cobra.Command{
		Use:   "diff [--observed] [--context PATH] OLD NEW",
		Short: "Say what changed, whether it can be done in place, and what it risks",
		Args:  cobra.ExactArgs(2),
	}
	format := addFormatFlag(cmd, "text", "json", "markdown")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	cmd.Flags().BoolVar(&observed, "observed", false, "OLD is the text that a server stored")
	cmd.Flags().StringArrayVar(&context, "context", nil, "`PATH` of the sources and types that OLD and NEW use but do not define (repeatable)")
	cmd.Flags().StringVar(&topicPrefix, "topic-prefix", "", "the server's ksql.output.topic.name.prefix")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		oldOptions := a.syntaxOptions()
		if observed {
			oldOptions = echo.Options(a.version)
		}
		known, contextErr := a.catalogOf(context, topicPrefix)
		old, oldErr := a.loadWith(oldOptions, paths[0])
		updated, newErr := a.load(paths[1])
		if err := errors.Join(contextErr, oldErr, newErr); err != nil {
			return err
		}
		opts := []diff.Option{diff.WithVersion(a.version), diff.WithTopicPrefix(topicPrefix)}
		if len(context) > 0 || old.SelfContained() && updated.SelfContained() {
			opts = append(opts, diff.WithCatalog(known))
		}
		if observed {
			opts = append(opts, diff.Observed())
		}
		report, err := diff.CompareScripts(old, updated, opts...)
		switch {
		case err != nil:
		case asJSON || *format == "json":
			err = a.printJSON(report)
		case *format == "markdown":
			render.Markdown(a.stdout, report)
		default:
			a.style().Report(a.stdout, report)
		}
		if err == nil && !report.Same() {
			return errDifferent
		}
		return err
	}
	return cmd
}
