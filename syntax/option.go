package syntax

// Options is how a text is read.
type Options struct {
	Filename  string
	Version   Version
	Variables map[string]string
}

// Option sets one of the [Options].
type Option func(*Options)

// WithFilename names the text in positions.
func WithFilename(name string) Option { return func(o *Options) { o.Filename = name } }

// WithVersion reads text as a server of that version does. It refuses newer
// syntax and the version's own reserved words, but never older syntax.
func WithVersion(version Version) Option { return func(o *Options) { o.Version = version } }

// WithVariables gives ${variables} their values before the first statement, as
// DEFINE would. Names ignore case.
func WithVariables(variables map[string]string) Option {
	return func(o *Options) { o.Variables = variables }
}
