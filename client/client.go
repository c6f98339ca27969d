// Package client is a thin, typed client for the ksqlDB REST API, for servers
// from 5.4 on.
//
// It is built not to lose anything. Reads are retried, but a change is sent
// again only when the server is known not to have run it; when that cannot be
// known, the error is [ErrOutcomeUnknown]. DELETE TOPIC is never sent. Connector
// settings and credentials are kept out of every result and error.
package client

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// Client talks to one ksqlDB cluster. It is safe for concurrent use. Share one
// client among all goroutines that change a cluster: it sends their changes one
// request at a time, and makes each later request wait until the server has
// applied them.
type Client struct {
	base *url.URL
	http *http.Client
	// credentials is a pointer so that printing a Client shows no secret.
	credentials    *credentials
	timeout        time.Duration
	commandTimeout time.Duration
	attempts       int

	changing *semaphore.Weighted
	// sequence is the number of the last command that this client caused. It is
	// stored only while changing is held.
	sequence atomic.Pointer[int64]
}

// New returns a client for the server at serverURL, such as
// "https://ksql.example.com:8088". The URL may have a path prefix. A user and
// password in it are used for basic authentication, and outrank the options.
// New sends nothing.
func New(serverURL string, options ...Option) (*Client, error) {
	base, err := parseURL(serverURL)
	if err != nil {
		return nil, err
	}
	config := settings{timeout: time.Minute, commandTimeout: 5 * time.Minute, attempts: 4}
	if base.User != nil {
		password, _ := base.User.Password()
		options = append(options[:len(options):len(options)], WithBasicAuth(base.User.Username(), password))
		base.User = nil
	}
	for _, option := range options {
		if err := option(&config); err != nil {
			return nil, err
		}
	}
	if config.transport != nil && config.tls != nil {
		return nil, errors.New("TLS options do not apply to a custom transport: configure the transport itself")
	}
	if config.tls != nil && base.Scheme != "https" {
		return nil, errors.New("TLS certificates are given, but the server URL is not https")
	}
	return &Client{
		base: base,
		http: &http.Client{
			Transport: cmp.Or[http.RoundTripper](config.transport, &http.Transport{
				Proxy:           http.ProxyFromEnvironment,
				TLSClientConfig: config.tls,
				IdleConnTimeout: 30 * time.Second,
			}),
			// Following a redirect would hand credentials and connector
			// passwords to a host that the user did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		credentials:    &config.credentials,
		timeout:        config.timeout,
		commandTimeout: config.commandTimeout,
		attempts:       config.attempts,
		changing:       semaphore.NewWeighted(1),
	}, nil
}

// URL returns the server's address without any user or password.
func (c *Client) URL() string { return c.base.String() }

// parseURL never quotes its input, which may hold a password.
func parseURL(text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(text))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" ||
		// These are what an unescaped "/", "?" or "#" in a password leaves behind.
		strings.Contains(base.Path, "@") || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("the server URL must look like http://host:8088 or https://host:8088, " +
			"with no query, and with special characters in a password percent-encoded")
	}
	return base, nil
}
