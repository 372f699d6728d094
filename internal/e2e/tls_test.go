package e2e

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/relay/relaytest"
)

// terminateTLS returns the address of a proxy that takes only TLS. open readies the connection to the target.
func terminateTLS(
	t *testing.T, config *tls.Config, target string, open func(client, server net.Conn) (net.Conn, error),
) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	forward := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		defer server.Close()
		if server, err = open(client, server); err != nil {
			return
		}
		secured := tls.Server(client, config)
		go func() {
			_, _ = io.Copy(secured, server)
			_ = client.Close()
		}()
		_, _ = io.Copy(server, secured)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go forward(client)
		}
	}()
	return listener.Addr().String()
}

// openMySQL passes on the greeting and the request for TLS, which go in the clear.
func openMySQL(client, server net.Conn) (net.Conn, error) {
	for _, hop := range [][2]net.Conn{{server, client}, {client, server}} {
		header := make([]byte, 4)
		if _, err := io.ReadFull(hop[0], header); err != nil {
			return nil, err
		}
		if _, err := io.CopyN(hop[1], io.MultiReader(bytes.NewReader(header), hop[0]), 4+int64(header[0])); err != nil {
			return nil, err
		}
	}
	// The certificate that MySQL makes for itself names no host.
	return tls.Client(server, &tls.Config{InsecureSkipVerify: true}), nil
}

// proxyTo passes requests on to the host of a URL.
func proxyTo(t testing.TB, address string) *httputil.ReverseProxy {
	target, err := url.Parse(address)
	must(t, err)
	return &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: target.Scheme, Host: target.Host}) },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
}

func TestAMatchOverTLS(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	config, ca, err := relaytest.Certificate()
	must(t, err)
	_, otherCA, err := relaytest.Certificate()
	must(t, err)
	trusted, other := s.write("ca.pem", string(ca)), s.write("other.pem", string(otherCA))

	dsn, err := mysql.ParseDSN(s.dsn)
	must(t, err)
	dsn.Addr = terminateTLS(t, config, dsn.Addr, openMySQL)

	grpc := config.Clone()
	grpc.NextProtos = []string{"h2"}
	asItIs := func(_, server net.Conn) (net.Conn, error) { return server, nil }
	temporal := terminateTLS(t, grpc, s.temporalAddress, asItIs)

	node := proxyTo(t, s.solrURL)
	solr := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "scout" || password != "p@ss,word" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		node.ServeHTTP(w, r)
	}))
	solr.TLS = config
	solr.StartTLS()
	t.Cleanup(solr.Close)
	solrAs := func(login string) string { return strings.Replace(solr.URL, "//", "//"+login+"@", 1) + "/solr" }

	s.env = append(s.env,
		"SCOUTMAIL_MYSQL_DSN="+dsn.FormatDSN(), "SCOUTMAIL_MYSQL_CA_FILE="+trusted,
		"SCOUTMAIL_SOLR_URLS="+solrAs("scout:p%40ss%2Cword"), "SCOUTMAIL_SOLR_CA_FILE="+trusted,
		"TEMPORAL_ADDRESS="+temporal, "TEMPORAL_TLS_SERVER_CA_CERT_PATH="+trusted)
	m := matchtest.NewGenerator(6, now()).Market(40, 100)
	s.load(m)
	s.worker()
	s.ok("match")
	s.agreesWithOracle(m)

	s.fails(1, "certificate", "migrate", "--mysql-ca-file", other)
	s.fails(1, "certificate", "migrate", "--mysql-dsn", s.dsn+"?tls=skip-verify")
	s.fails(1, "no PEM certificate", "migrate", "--mysql-ca-file", s.write("empty.pem", ""))
	s.fails(1, "certificate", "migrate", "--solr-ca-file", other)
	s.fails(1, "401", "migrate", "--solr-urls", solrAs("scout:wrong"))
	s.env = append(s.env, "TEMPORAL_TLS_SERVER_CA_CERT_PATH="+other)
	s.fails(1, "certificate", "match")
}
