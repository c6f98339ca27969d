package client_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ksqldiff/ksqldiff/client"
)

func setEnvironment(t *testing.T, values map[string]string) {
	for _, name := range []string{
		"USERNAME", "PASSWORD", "TOKEN", "CA_FILE", "CERT_FILE", "KEY_FILE",
		"CLOUD_API_KEY", "CLOUD_API_SECRET",
	} {
		t.Setenv("KSQLDB_"+name, values[name])
	}
}

func TestAuthentication(t *testing.T) {
	const basic = "Basic bWU6aHVudGVyMg=="
	headers := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		headers <- r.URL.Path + " " + r.Header.Get("Authorization")
		reply(w, 401, failure(40100, "rejected "+r.Header.Get("Authorization"), ""))
	}))
	defer server.Close()
	for _, test := range []struct {
		url         string
		environment map[string]string
		want        string
	}{
		{server.URL, map[string]string{"USERNAME": "me", "PASSWORD": "hunter2"}, "/info " + basic},
		{server.URL + "/prefix/", map[string]string{"TOKEN": "hunter2\n"}, "/prefix/info Bearer hunter2"},
		{strings.Replace(server.URL, "//", "//me:hunter2@", 1), map[string]string{"TOKEN": "other"}, "/info " + basic},
	} {
		setEnvironment(t, test.environment)
		c := newClient(t, test.url, client.FromEnvironment())
		_, err := c.Info(t.Context())
		if got := <-headers; got != test.want || outcome(err) != "http" {
			t.Errorf("sent %q, want %q; got %v", got, test.want, err)
		}
		all := fmt.Sprintf("%v %+v %#[2]v %s", err, c, c.URL())
		if strings.Contains(all, "hunter2") || strings.Contains(all, basic) {
			t.Errorf("leaked: %s", all)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for _, url := range []string{
		"", "me:hunter2@host:8088", "ftp://me:hunter2@host", "http://me:hunter2/x@host",
		"http://me:1/hunter2@host", "http://me:hunter2%@host", "http://host?key=hunter2",
	} {
		if _, err := client.New(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", url, err)
		}
	}
	for _, environment := range []map[string]string{
		{"PASSWORD": "hunter2"}, {"USERNAME": "me", "TOKEN": "hunter2"}, {"TOKEN": "hunter2\r\nX: y"},
		{"KEY_FILE": "hunter2"}, {"CERT_FILE": "options.go"}, {"CA_FILE": "options.go"},
		{"CLOUD_API_SECRET": "hunter2"}, {"CLOUD_API_KEY": "k", "CLOUD_API_SECRET": "hunter2\nX: y"},
	} {
		setEnvironment(t, environment)
		_, err := client.New("https://host", client.FromEnvironment())
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v: got %v", environment, err)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, request) { t.Error("the redirect was followed") })
	m := serve(t, func(w http.ResponseWriter, _ request) {
		w.Header().Set("Location", other.URL+"/ksql")
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	_, err := m.client(t, client.WithBearerToken("hunter2")).Execute(t.Context(), one, nil)
	if outcome(err) != "http" {
		t.Errorf("got %v", err)
	}
}

func TestMutualTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply(w, 200, info("7.6.0", ""))
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	save := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	certificate := save("CERTIFICATE", server.Certificate().Raw)

	// A failed handshake is known to have sent nothing.
	if _, err := newClient(t, server.URL).Execute(t.Context(), one, nil); outcome(err) != "other" {
		t.Errorf("unknown CA: got %v", err)
	}
	setEnvironment(t, map[string]string{"CA_FILE": certificate})
	_, err = newClient(t, server.URL, client.FromEnvironment(), client.WithAttempts(1)).Info(t.Context())
	if err == nil {
		t.Error("no client certificate: got no error")
	}
	keyFile := save("PRIVATE KEY", key)
	setEnvironment(t, map[string]string{"CA_FILE": certificate, "CERT_FILE": certificate, "KEY_FILE": keyFile})
	got, err := newClient(t, server.URL, client.FromEnvironment()).Info(t.Context())
	if err != nil || got.Version != "7.6.0" {
		t.Errorf("got %+v, %v", got, err)
	}
}

// credentialsSent returns what each of the three clients sends, given the environment.
func credentialsSent(t *testing.T) (sent []string, errs error) {
	headers := make(chan string, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := r.Header
		all := h.Get("Authorization") + "|" + h.Get("X-Confluent-API-Key") + "|" + h.Get("X-Confluent-API-Secret")
		headers <- all
		reply(w, 401, failure(40100, "rejected "+all, ""))
	}))
	defer server.Close()
	option := client.FromEnvironment()
	_, ksqlErr := newClient(t, server.URL, option).Info(t.Context())
	_, registryErr := newRegistry(t, server.URL, option).ByID(t.Context(), 1)
	_, connectErr := newConnect(t, server.URL, option).Connectors(t.Context())
	return []string{<-headers, <-headers, <-headers}, errors.Join(ksqlErr, registryErr, connectErr)
}

func TestEachServiceGetsOnlyItsOwnCredentials(t *testing.T) {
	for i, own := range []string{"KSQLDB", "SCHEMA_REGISTRY", "KAFKA_CONNECT"} {
		t.Run(own, func(t *testing.T) {
			t.Setenv(own+"_TOKEN", "hunter2")
			want := []string{"||", "||", "||"}
			want[i] = "Bearer hunter2||"
			sent, err := credentialsSent(t)
			equal(t, sent, want)
			equal(t, strings.Contains(err.Error(), "hunter2"), false)
		})
	}
}

func TestCloudAPIKeyGoesToKsqlDBAlone(t *testing.T) {
	setEnvironment(t, map[string]string{"TOKEN": "t0ken", "CLOUD_API_KEY": "KEY1", "CLOUD_API_SECRET": "hunter2\n"})
	sent, err := credentialsSent(t)
	equal(t, sent, []string{"Bearer t0ken|KEY1|hunter2", "||", "||"})
	equal(t, strings.Contains(err.Error(), "hunter2"), false)
	if _, err := client.NewConnect("https://host", client.WithCloudAPIKey("k", "s")); err == nil {
		t.Error("Kafka Connect took the key")
	}
}
