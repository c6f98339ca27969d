package secret_test

import (
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/internal/secret"
)

func check(t *testing.T, want bool, settings ...string) {
	t.Helper()
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, " ")
		if got := secret.InSetting(name, value); got != want {
			t.Errorf("%s: got %v", setting, got)
		}
	}
}

func TestOrdinarySettingsAreShown(t *testing.T) {
	check(t, false, "auto.offset.reset earliest", "ksql.persistence.default.format.key JSON",
		"ksql.functions.collect_list.limit 10", "processing.guarantee exactly_once_v2", "ksql.schema.registry.url https://registry")
}

func TestCredentialsAreSecret(t *testing.T) {
	check(t, true, "ksql.schema.registry.url https://me:pw@registry", "producer.sasl.jaas.config x",
		"ksql.schema.registry.basic.auth.user.info me:pw", "ssl.keystore.key x", "ksql.functions.lookup.k x",
		"consumer.db host=h;Password=x")
}

func TestEncryptionKeyAndItsSiblingsAreSecret(t *testing.T) {
	check(t, true, "ksql.streams.producer.encryption.key x", "x.decryption.key.base64 x", "x.signing.key x",
		"x.master.key x", "x.masterKey x", "x.hmac x", "x.shared_keys x", "x.salt x", "x.keytab x")
}
