package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/identity"
	"github.com/ksqldiff/ksqldiff/internal/render"
)

const secretVariable = "KSQLDIFF_FINGERPRINT_SECRET"

type identified struct {
	ID          identity.Key          `json:"id"`
	Kind        identity.Kind         `json:"kind"`
	Name        string                `json:"name"`
	Fingerprint *identity.Fingerprint `json:"fingerprint"`
}

func (a *app) idCommand() *cobra.Command {
	var (
		asJSON  bool
		cluster string
	)
	cmd := &cobra.Command{
		Use:   "id [PATH...]",
		Short: "Print each object's identity key and fingerprint",
		Long:  "Print each object's identity key and fingerprint. A connector has a fingerprint\nonly if " + secretVariable + " is set.",
		RunE: func(_ *cobra.Command, paths []string) error {
			loaded, err := a.loadOwn(paths)
			if err != nil {
				return err
			}
			secret := []byte(os.Getenv(secretVariable))
			objects := make([]identified, len(loaded.Definitions))
			for i, d := range loaded.Definitions {
				objects[i] = identified{ID: d.Key.In(cluster), Kind: d.Key.Kind, Name: d.Key.Name}
				if fingerprint, err := d.Fingerprint(secret); err == nil {
					objects[i].Fingerprint = &fingerprint
				} else if !errors.Is(err, identity.ErrNeedsSecret) {
					return err
				}
			}
			if asJSON {
				return a.printJSON(map[string][]identified{"objects": objects})
			}
			table, none := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0), identity.Fingerprint("-")
			for _, object := range objects {
				fmt.Fprintf(table, "%s\t%s\n", render.Visible(object.ID.String()), *cmp.Or(object.Fingerprint, &none))
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&cluster, "cluster", "", "scope the keys to this service `ID`")
	return cmd
}
