package secret

import (
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/lazy"
)

var (
	// Settings under ksql.functions. go to user code, and may hold anything.
	secretName = lazy.Regexp(`(?i)passw|passphrase|pwd|secret|token|credential|jaas|sasl|ssl|auth[._-]|authoriz|` +
		`bearer|user[._-]?info|(api|access|private|license|account)[._-]?key|crypt|hmac|signing|keytab|keystore|` +
		`(keys?|salt|license|headers?)$|^ksql\.functions\.`)
	// The settings of ksqlDB's own functions.
	ownFunction = lazy.Regexp(`^ksql\.functions\.(collect_list\.limit|collect_set\.limit|substring\.legacy\.args)$`)
	// A URL with a user in it, or a connection string with a password.
	secretValue = lazy.Regexp(`(?i)://[^/\s]*@|(passw(or)?d|pwd|secret|token|key)\s*=|-----BEGIN`)
)

// InSetting reports whether a setting's value must be kept out of snapshots,
// plans and logs. It errs toward true.
func InSetting(name, value string) bool {
	return setting.Name(name) != setting.KeyFormat && !ownFunction().MatchString(name) && secretName().MatchString(name) ||
		secretValue().MatchString(value)
}
