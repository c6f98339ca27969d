package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/check"
	"github.com/ksqldiff/ksqldiff/diff"
	"github.com/ksqldiff/ksqldiff/internal/project"
	"github.com/ksqldiff/ksqldiff/internal/render"
	"github.com/ksqldiff/ksqldiff/plan"
	"github.com/ksqldiff/ksqldiff/schema"
	"github.com/ksqldiff/ksqldiff/script"
)

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review --base REV [--allow CODE[:NAME],...] [PATH...]",
		Short: "Judge the changes since a git revision, as a comment for a pull request",
		Long: "Print the risks, problems, changes and steps since a git revision, as Markdown. It\n" +
			"exits with 1 for an error, a new topic, or a hazard that is not allowed.",
	}
	o := a.outsideOf(cmd).withCatalog()
	allow := addAllowFlag(cmd)
	base := cmd.Flags().String("base", "", "the git `REV`ision to compare with, such as origin/main")
	cobra.CheckErr(cmd.MarkFlagRequired("base"))
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		allowed, err := parseAllowed(*allow)
		if err != nil {
			return err
		}
		copied, err := os.MkdirTemp("", "ksqldiff")
		if err != nil {
			return err
		}
		defer os.RemoveAll(copied)
		review, err := o.review(*base, copied, paths, allowed)
		if err != nil {
			return err
		}
		review.Write(a.stdout)
		if !review.IsSafe() {
			return errDifferent
		}
		return nil
	}
	return cmd
}

// review copies the base revision into an empty folder.
func (o *outside) review(base, copied string, paths []string, allowed []apply.Option) (*render.Review, error) {
	own, err := o.orProjects(paths)
	if slices.Contains(own, stdinPath) {
		err = errors.New("a revision has no standard input to compare with")
	}
	if err != nil {
		return nil, err
	}
	files, err := o.readOwn(own...)
	if err != nil {
		return nil, err
	}
	then, err := openRevision(o.cmd.Context(), base, copied)
	if err != nil {
		return nil, err
	}
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	review := &render.Review{Base: base}
	old, err := o.readBase(review, then, paths, &settings)
	if err != nil {
		return nil, err
	}
	known, err := o.catalogUnder(settings)
	if err != nil {
		return nil, err
	}
	updated, faults := o.parse(files, o.syntaxOptions(o.project))
	review.Problems = check.Script(updated, check.WithCatalog(known))
	if faults != nil { // what could not be read would seem to be dropped
		review.Obstacles = unlessExplained(faults, review.Problems)
		return review, nil
	}
	if review.Report, err = diff.CompareScripts(old, updated, diff.WithCatalog(known)); err != nil {
		return nil, err
	}
	review.Plan, err = plan.New(old, updated, o.planOptions(plan.WithCatalog(known), plan.Prune())...)
	if !errors.Is(err, plan.ErrEmpty) {
		review.Obstacles = unlessExplained(err, review.Problems)
	}
	var refused *apply.HazardError
	if errors.As(apply.CheckHazards(review.Hazards(), allowed...), &refused) {
		review.Refused = refused.Hazards
	}
	return review, nil
}

// unlessExplained returns the lines of an error that no problem accounts for.
func unlessExplained(err error, problems []check.Problem) []string {
	if err == nil || hasError(problems) {
		return nil
	}
	return errorLines(err)
}

// readBase reads the scripts as they were, under that revision's own project file and schemas.
func (o *outside) readBase(review *render.Review, base *revision, paths []string, settings *catalog.Settings) (*script.Script, error) {
	then := o.project // unless the revision has one that can be read
	if path, _ := base.copy(project.FileName); path != "" {
		if earlier, err := readProject(filepath.Dir(path), o.envFlag); err == nil {
			then = earlier
		}
	}
	if len(paths) == 0 {
		paths = slices.Compact(slices.Concat(then.Paths, o.project.Paths)) // a file that is reached twice is read once
	}
	var present []string
	for _, path := range paths {
		copied, err := base.copy(path)
		if err != nil {
			return nil, err
		} else if copied != "" {
			present = append(present, copied)
		}
	}
	files, err := script.ReadFiles(present...)
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].Name, _ = filepath.Rel(base.here, files[i].Name) // it was joined to that
	}
	files = slices.DeleteFunc(files, func(file script.File) bool { return then.Excludes(file.Name) })
	for i := range files {
		files[i].Name = review.Base + ":" + files[i].Name
	}
	if dir := o.schemasDir(); dir != "" {
		if copied, _ := base.copy(dir); copied != "" { // else the folder is new, or not in the repository
			settings.EarlierSchemas, _ = schema.Dir(copied)
		}
	}
	old, faults := o.parse(files, o.syntaxOptions(then))
	if faults != nil {
		review.Caveat = "The base revision has errors, so what they spoil counts as new: " + errorLines(faults)[0]
	}
	return old, nil
}
