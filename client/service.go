package client

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The services, named by the prefix of their environment variables.
const (
	ksqlDB         = "KSQLDB"
	schemaRegistry = "SCHEMA_REGISTRY"
	kafkaConnect   = "KAFKA_CONNECT"
)

// service is an HTTP server, and how to reach it.
type service struct {
	// settings is a pointer so that printing a client shows no secret.
	*settings
	base string
	http *http.Client
}

func newService(name, address string, options []Option) (*service, error) {
	base, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	config := &settings{name: name, timeout: time.Minute, commandTimeout: 5 * time.Minute, attempts: 4}
	if base.User != nil {
		password, _ := base.User.Password()
		options = append(slices.Clip(options), WithBasicAuth(base.User.Username(), password))
		base.User = nil
	}
	config.headers = http.Header{"User-Agent": {"ksqldiff"}}
	for _, option := range options {
		if err := option(config); err != nil {
			return nil, err
		}
	}
	if config.transport != nil && config.tls != nil {
		return nil, errors.New("TLS options do not apply to a custom transport: configure the transport itself")
	}
	if config.tls != nil && base.Scheme != "https" {
		return nil, errors.New("TLS certificates are given, but the server URL is not https")
	}
	return &service{config, base.String(), &http.Client{
		Transport: cmp.Or[http.RoundTripper](config.transport, &http.Transport{
			Proxy:           http.ProxyFromEnvironment,
			TLSClientConfig: config.tls,
			IdleConnTimeout: 30 * time.Second,
		}),
		// Following a redirect would hand credentials and connector
		// passwords to a host that the user did not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// parseURL never quotes its input, which may hold a password.
func parseURL(text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(text))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" ||
		// These are what an unescaped "/", "?" or "#" in a password leaves behind.
		strings.Contains(base.Path, "@") || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("the server URL must look like http://host:port or https://host:port, " +
			"with no query, and with special characters in a password percent-encoded")
	}
	return base, nil
}
