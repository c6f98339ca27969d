package syntax

// Option adjusts how text is read.
type Option func(*options)

type options struct {
	filename      string
	version       Version
	variables     map[string]string
	keepVariables bool
	keepTokens    bool
}

// WithFilename names the text in positions.
func WithFilename(name string) Option { return func(o *options) { o.filename = name } }

// WithVersion reads text as a server of that version does. It refuses newer
// syntax and the version's own reserved words, but never older syntax.
func WithVersion(version Version) Option { return func(o *options) { o.version = version } }

// WithVariables gives ${variables} their values before the first statement, as
// DEFINE would. Names ignore case.
func WithVariables(variables map[string]string) Option {
	return func(o *options) { o.variables = variables }
}

// KeepVariables leaves ${variables} as they are written, defined or not.
func KeepVariables() Option { return func(o *options) { o.keepVariables = true } }

// KeepTokens makes [Parse] fill [Tree.Tokens].
func KeepTokens() Option { return func(o *options) { o.keepTokens = true } }
