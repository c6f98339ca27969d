package client

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"
	"unicode"
)

// Option configures a [Client], [Registry] or [Connect]. Where two set the same
// thing, the later wins.
type Option func(*settings) error

type settings struct {
	name           string
	headers        http.Header
	secrets        []string
	tls            *tls.Config
	transport      http.RoundTripper
	timeout        time.Duration
	commandTimeout time.Duration
	attempts       int
}

func (s *settings) authorize(header, value string, secrets ...string) {
	s.headers.Set(header, value)
	s.secrets = append(s.secrets, secrets...)
}

func (s *settings) tlsConfig() *tls.Config {
	if s.tls == nil {
		s.tls = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return s.tls
}

// WithBasicAuth sends a user and password, or a Confluent Cloud API key and secret.
func WithBasicAuth(user, password string) Option {
	return func(s *settings) error {
		if strings.Contains(user, ":") {
			return errors.New("a user name for basic authentication cannot hold a colon")
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		s.authorize("Authorization", "Basic "+encoded, encoded, password)
		return nil
	}
}

// WithBearerToken sends a bearer token. Space around it, such as the last
// newline of a file, is ignored.
func WithBearerToken(token string) Option {
	token = strings.TrimSpace(token)
	return func(s *settings) error {
		if token == "" || strings.ContainsFunc(token, unicode.IsControl) {
			return errors.New("the bearer token is empty or holds a control character")
		}
		s.authorize("Authorization", "Bearer "+token, token)
		return nil
	}
}

// WithCloudAPIKey sends the Confluent Cloud API key with which a ksqlDB cluster there
// manages connectors. It goes beside the cluster's own key, and to a [Client] only.
func WithCloudAPIKey(key, secret string) Option {
	key, secret = strings.TrimSpace(key), strings.TrimSpace(secret)
	return func(s *settings) error {
		if s.name != ksqlDB {
			return errors.New("a Confluent Cloud API key is sent to ksqlDB only")
		}
		if key == "" || secret == "" || strings.ContainsFunc(key+secret, unicode.IsControl) {
			return errors.New("the Confluent Cloud API key or its secret is empty or holds a control character")
		}
		s.authorize("X-Confluent-API-Key", key, key)
		s.authorize("X-Confluent-API-Secret", secret, secret)
		return nil
	}
}

// WithCA trusts the PEM certificates given, in place of the system's.
func WithCA(pem []byte) Option {
	return func(s *settings) error {
		pool := x509.NewCertPool()
		if !pool.AppendCertsFromPEM(pem) {
			return errors.New("the CA holds no PEM certificate")
		}
		s.tlsConfig().RootCAs = pool
		return nil
	}
}

// WithClientCertificate presents a PEM certificate and key, for mutual TLS.
func WithClientCertificate(certificatePEM, keyPEM []byte) Option {
	return func(s *settings) error {
		certificate, err := tls.X509KeyPair(certificatePEM, keyPEM)
		if err != nil {
			return fmt.Errorf("client certificate: %w", err)
		}
		s.tlsConfig().Certificates = []tls.Certificate{certificate}
		return nil
	}
}

// WithTransport sends requests through transport, for tracing or for tokens
// that expire. It must not retry them. It cannot be combined with the TLS options.
func WithTransport(transport http.RoundTripper) Option {
	return func(s *settings) error {
		s.transport = transport
		return nil
	}
}

// WithTimeout limits each HTTP request. The default is a minute.
func WithTimeout(limit time.Duration) Option {
	return func(s *settings) error { return setPositive(&s.timeout, limit, "the time-out") }
}

// WithCommandTimeout limits the wait for commands that the server has accepted
// but not yet finished. The default is five minutes.
func WithCommandTimeout(limit time.Duration) Option {
	return func(s *settings) error { return setPositive(&s.commandTimeout, limit, "the command time-out") }
}

// WithAttempts sets how often a request that is safe to repeat is tried. The
// default is four; one turns retries off.
func WithAttempts(attempts int) Option {
	return func(s *settings) error { return setPositive(&s.attempts, attempts, "the number of attempts") }
}

func setPositive[T int | time.Duration](field *T, value T, what string) error {
	if value <= 0 {
		return fmt.Errorf("%s must be above zero, not %v", what, value)
	}
	*field = value
	return nil
}

// FromEnvironment takes credentials from those of these variables that are set:
//
//	KSQLDB_USERNAME, KSQLDB_PASSWORD    basic authentication
//	KSQLDB_TOKEN                        a bearer token
//	KSQLDB_CA_FILE                      PEM certificates to trust
//	KSQLDB_CERT_FILE, KSQLDB_KEY_FILE   a PEM certificate and key, for mutual TLS
//
// A [Registry] reads those that start with SCHEMA_REGISTRY_ in their place, and a
// [Connect] those that start with KAFKA_CONNECT_. A [Client] also reads
// KSQLDB_CLOUD_API_KEY and KSQLDB_CLOUD_API_SECRET, for [WithCloudAPIKey].
func FromEnvironment() Option {
	return func(s *settings) error {
		return errors.Join(authFromEnvironment(s), caFromEnvironment(s), certificateFromEnvironment(s),
			cloudKeyFromEnvironment(s))
	}
}

func cloudKeyFromEnvironment(s *settings) error {
	key, secret := os.Getenv("KSQLDB_CLOUD_API_KEY"), os.Getenv("KSQLDB_CLOUD_API_SECRET")
	if s.name != ksqlDB || key+secret == "" {
		return nil
	}
	return WithCloudAPIKey(key, secret)(s)
}

func authFromEnvironment(s *settings) error {
	user, password := os.Getenv(s.name+"_USERNAME"), os.Getenv(s.name+"_PASSWORD")
	token := os.Getenv(s.name + "_TOKEN")
	switch {
	case token != "" && user+password != "":
		return fmt.Errorf("set %s_TOKEN or %[1]s_USERNAME and %[1]s_PASSWORD, not both", s.name)
	case token != "":
		return WithBearerToken(token)(s)
	case user != "":
		return WithBasicAuth(user, password)(s)
	case password != "":
		return fmt.Errorf("%s_PASSWORD is set without %[1]s_USERNAME", s.name)
	}
	return nil
}

func caFromEnvironment(s *settings) error {
	pem, err := readFileNamedBy(s.name + "_CA_FILE")
	if err != nil || pem == nil {
		return err
	}
	return WithCA(pem)(s)
}

func certificateFromEnvironment(s *settings) error {
	certificate, certificateErr := readFileNamedBy(s.name + "_CERT_FILE")
	key, keyErr := readFileNamedBy(s.name + "_KEY_FILE")
	if err := errors.Join(certificateErr, keyErr); err != nil || certificate == nil && key == nil {
		return err
	}
	if certificate == nil || key == nil {
		return fmt.Errorf("%s_CERT_FILE and %[1]s_KEY_FILE must be set together", s.name)
	}
	return WithClientCertificate(certificate, key)(s)
}

// readFileNamedBy returns nil if the variable is not set.
func readFileNamedBy(variable string) ([]byte, error) {
	path := os.Getenv(variable)
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		// The path is left out, in case the key itself was put in its place.
		return nil, fmt.Errorf("cannot read the file that %s names: %w", variable, errors.Unwrap(err))
	}
	return data, nil
}
