package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ksqldiff/ksqldiff/catalog"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/cluster"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/registry"
	"github.com/ksqldiff/ksqldiff/schema"
	"github.com/ksqldiff/ksqldiff/syntax"
)

const credentialsHelp = `Credentials come from KSQLDB_USERNAME and KSQLDB_PASSWORD or from KSQLDB_TOKEN,
and certificates from KSQLDB_CA_FILE, KSQLDB_CERT_FILE and KSQLDB_KEY_FILE. Those
of the other services start with SCHEMA_REGISTRY_ and KAFKA_CONNECT_.`

// outside holds the flags that say what lies outside the scripts. Each command adds those
// that can matter to it, and the project file gives their defaults.
type outside struct {
	*app
	cmd *cobra.Command

	context                          []string
	schemas, registry, compatibility string
	server, snapshot, connect        string
	topicPrefix                      string
	timeout                          time.Duration
}

func (a *app) outsideOf(cmd *cobra.Command) *outside {
	o := &outside{app: a, cmd: cmd}
	cmd.Flags().DurationVar(&o.timeout, "timeout", 5*time.Minute, "how long to wait for one request")
	return o
}

func (o *outside) withCatalog() *outside {
	flags := o.cmd.Flags()
	flags.StringArrayVar(&o.context, "context", nil, "`PATH` of the sources and types that are used but not defined (repeatable)")
	flags.StringVar(&o.schemas, "schemas", "", "a `DIR` of schemas, named <subject>.avsc, .proto or .json")
	flags.StringVar(&o.registry, "registry", "", "the `URL` of Schema Registry")
	flags.StringVar(&o.compatibility, "compatibility", "BACKWARD", "the compatibility `LEVEL` to assume with no registry")
	return o
}

func (o *outside) withServer() *outside {
	o.cmd.Flags().StringVar(&o.server, "server", "", "the `URL` of the ksqlDB server")
	o.cmd.Flags().StringVar(&o.connect, "connect", "", "the `URL` of its Kafka Connect")
	return o
}

func (o *outside) withSnapshot() *outside {
	o.cmd.Flags().StringVar(&o.snapshot, "snapshot", "", "read the server's state from a `FILE` that dump --json wrote")
	o.cmd.MarkFlagsMutuallyExclusive("server", "snapshot")
	return o
}

// flagOr returns a flag's value if it was given, even as "", and otherwise the project's.
func (o *outside) flagOr(name, projects string) string {
	if flag := o.cmd.Flags().Lookup(name); flag.Changed {
		return flag.Value.String()
	}
	return projects
}

func (o *outside) serverURL() string {
	if o.snapshot != "" {
		return ""
	}
	return o.flagOr("server", o.project.Server)
}

func (o *outside) clientOptions() []client.Option {
	return []client.Option{client.FromEnvironment(), client.WithTimeout(o.timeout), client.WithCommandTimeout(o.timeout)}
}

// schemasDir returns "" if a registry takes its place: one that is named by a flag, or by
// the environment while no flag names a folder.
func (o *outside) schemasDir() string {
	if o.registry != "" || o.schemas == "" && o.flagOr("registry", o.project.Registry) != "" {
		return ""
	}
	return o.flagOr("schemas", o.project.Schemas)
}

// settings returns those of the flags and the project file.
func (o *outside) settings() (s catalog.Settings, err error) {
	s = catalog.Settings{Version: o.version, TopicPrefix: o.topicPrefix, Compatibility: strings.ToUpper(o.compatibility)}
	if !registry.IsLevel(s.Compatibility) {
		return s, errors.New("--compatibility takes NONE, or BACKWARD, FORWARD or FULL, with or without _TRANSITIVE")
	}
	s.AllFunctions, s.Functions = o.project.Functions != nil, map[string]catalog.Function{}
	for _, name := range o.project.Functions {
		s.Functions[strings.ToUpper(name)] = catalog.Function{}
	}
	if dir := o.schemasDir(); dir != "" {
		s.Schemas, err = schema.Dir(dir)
	} else if url := o.flagOr("registry", o.project.Registry); url != "" {
		s.Schemas, err = o.openRegistry(url)
	}
	return s, err
}

// openRegistry asks one question at once, so that a wrong address is not taken for unknown schemas.
func (o *outside) openRegistry(url string) (catalog.Schemas, error) {
	r, err := client.NewRegistry(url, o.clientOptions()...)
	if err != nil {
		return nil, err
	}
	if _, err := r.Versions(o.cmd.Context(), "ksqldiff-value"); err != nil && !isForbidden(err) {
		return nil, fmt.Errorf("cannot read Schema Registry: %w", err)
	}
	return schema.FromRegistry(o.cmd.Context(), r), nil
}

func isForbidden(err error) bool {
	var failed *client.HTTPError
	return errors.As(err, &failed) && failed.StatusCode == http.StatusForbidden
}

// catalog returns the settings with what --context defines.
func (o *outside) catalog() (*catalog.Catalog, error) {
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	return o.catalogUnder(settings)
}

func (o *outside) catalogUnder(settings catalog.Settings) (*catalog.Catalog, error) {
	known := catalog.New(settings)
	paths := o.context
	if len(paths) == 0 {
		paths = o.project.Context
	}
	if len(paths) == 0 {
		return known, nil
	}
	context, err := o.load(paths...)
	if err != nil {
		return nil, err
	}
	return known.With(context), nil
}

// services holds a server's state and the clients that it came from, which may be nil.
type services struct {
	state   *cluster.State
	server  *client.Client
	connect *client.Connect
}

// reach reads the server or the snapshot, if there is one, and makes its version the
// default for reading scripts.
func (o *outside) reach() (s services, err error) {
	switch url := o.serverURL(); {
	case o.snapshot != "":
		s.state, err = o.readSnapshot(o.snapshot)
	case url != "":
		s.server, s.state, err = o.readServer(url)
	}
	if err != nil || s.state == nil {
		return s, err
	}
	if o.version == (syntax.Version{}) {
		if o.version, err = syntax.ParseVersion(s.state.Info.Version); err != nil {
			return s, fmt.Errorf("%w; choose one with --server-version", err)
		}
	}
	// The project's Kafka Connect belongs to the project's server, and so not to a snapshot.
	if url := cmp.Or(o.connect, o.flagOr("connect", o.project.Connect)); url != "" && (s.server != nil || o.connect != "") {
		s.connect, err = client.NewConnect(url, o.clientOptions()...)
		if err == nil {
			err = s.connect.Describe(o.cmd.Context(), s.state)
		}
	}
	return s, err
}

func (o *outside) readServer(url string) (*client.Client, *cluster.State, error) {
	c, err := client.New(url, o.clientOptions()...)
	if err != nil {
		return nil, nil, err
	}
	read := c.State
	if o.cmd.Name() == "apply" {
		read = c.StateToChange
	}
	state, err := read(o.cmd.Context())
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w", c.URL(), err)
	}
	return c, state, nil
}

func (a *app) readSnapshot(path string) (*cluster.State, error) {
	if path == stdinPath {
		a.stdinRead = true
		return cluster.ReadSnapshot(a.stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	state, err := cluster.ReadSnapshot(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return state, nil
}
