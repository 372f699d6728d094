package solr

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// rewrite changes a real reply, given the request's body.
type rewrite func(request, reply string) (status int, body string)

func replacing(pattern, with string) rewrite {
	return func(_, reply string) (int, string) {
		return http.StatusOK, regexp.MustCompile(pattern).ReplaceAllString(reply, with)
	}
}

func answering(status int, body string) rewrite {
	return func(_, _ string) (int, string) { return status, body }
}

func proxyHandler(t *testing.T, to *Client, change rewrite) http.HandlerFunc {
	target, err := url.Parse(strings.TrimSuffix(to.nodes.nodes[0].url, "/solr"))
	must(t, err)
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(request))
		r.Header.Del("Authorization")
		reply := httptest.NewRecorder()
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(reply, r)
		status, body := change(string(request), reply.Body.String())
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// through returns a client with one node per rewrite, each a proxy to the same real Solr.
func through(t *testing.T, to *Client, changes ...rewrite) *Client {
	config := Config{Collection: to.collection}
	for _, change := range changes {
		proxy := httptest.NewServer(proxyHandler(t, to, change))
		t.Cleanup(proxy.Close)
		config.URLs = append(config.URLs, proxy.URL+"/solr")
	}
	return newClient(t, config)
}

func TestFaults(t *testing.T) {
	direct := newCollection(t, 1)
	expect := fill(t, direct, []Document{document(7, 1, "rust"), document(8, 1, "rust", "perl")})
	search := func(client *Client) error {
		sets, err := client.Search(t.Context(), []string{"!", "rust", "perl"}, 0, expect)
		if err == nil && sets[0].String()+sets[1].String()+sets[2].String() != "{}{7,8}{8}" {
			t.Errorf("believed %v", sets)
		}
		return err
	}
	intact := func(_, reply string) (int, string) { return http.StatusOK, reply }

	for name, fault := range map[string]rewrite{
		"unavailable":     answering(http.StatusServiceUnavailable, "busy"),
		"all refused":     answering(http.StatusBadRequest, `{"error":{"msg":"undefined field"}}`),
		"not Solr":        answering(http.StatusOK, "{}"),
		"partial results": replacing(`"status":0`, `"status":0,"partialResults":true`),
		"error status":    replacing(`"status":0`, `"status":500`),
		"missing answer":  replacing(`"1":\{`, `"x":{`),
		"missing facets":  replacing(`"facets"`, `"x"`),
		"malformed hit":   replacing(`"val":7`, `"val":"x"`),
		"lagging":         replacing(`"numFound":2`, `"numFound":1`),
	} {
		t.Run(name, func(t *testing.T) {
			err := search(through(t, direct, fault))
			if _, blamed := errors.AsType[*TermError](err); err == nil || blamed ||
				errors.Is(err, ErrStale) != (name == "lagging") {
				t.Errorf("alone: %v", err)
			}
			must(t, search(through(t, direct, fault, intact)))
		})
	}

	t.Run("truncated anywhere", func(t *testing.T) {
		var whole string
		must(t, search(through(t, direct, func(_, reply string) (int, string) {
			whole = reply
			return http.StatusOK, reply
		})))
		for n := range len(strings.TrimSpace(whole)) {
			if _, err := readAnswers(strings.NewReader(whole[:n]), 2); err == nil {
				t.Fatalf("believed %s", whole[:n])
			}
		}
	})

	t.Run("broken stream", func(t *testing.T) {
		for _, fault := range []rewrite{
			replacing(`"EOF":true`, `"EXCEPTION":"shard lost","EOF":true`), replacing(`"EOF":true`, `"num":9`),
			replacing(`(?s)"EOF".*`, ""),
		} {
			if digests, err := through(t, direct, fault).Digests(t.Context()); err == nil {
				t.Errorf("believed %v", digests)
			}
		}
	})

	t.Run("one term refused", func(t *testing.T) {
		err := search(through(t, direct, func(request, reply string) (int, string) {
			if strings.Contains(request, "perl") {
				return http.StatusBadRequest, `{"error":{"msg":"too complex"}}`
			}
			return http.StatusOK, reply
		}))
		if refusal, ok := errors.AsType[*TermError](err); !ok || refusal.Index != 2 {
			t.Errorf("got %v", err)
		}
	})

	t.Run("failing node is left alone", func(t *testing.T) {
		var asked atomic.Int64
		client := through(t, direct, func(_, _ string) (int, string) {
			asked.Add(1)
			return http.StatusBadGateway, ""
		}, intact)
		start := time.Now()
		for range 10 {
			must(t, search(client))
		}
		if probes := int64(time.Since(start) / probeInterval); asked.Load() > 1+probes {
			t.Errorf("asked %d times", asked.Load())
		}
	})

	t.Run("errors quote no resume", func(t *testing.T) {
		client := through(t, direct, answering(http.StatusBadRequest, `{"error":{"msg":"cannot index confidential"}}`))
		if err := client.Add(t.Context(), []Document{document(9, 1, "confidential")}, nil); err == nil ||
			strings.Contains(err.Error(), "confidential") {
			t.Errorf("got %v", err)
		}
	})

	t.Run("cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		client := through(t, direct, func(_, _ string) (int, string) { cancel(); return http.StatusBadGateway, "" })
		if _, err := client.Fingerprint(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("TLS and basic auth", func(t *testing.T) {
		forward := proxyHandler(t, direct, intact)
		proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "scout" || password != "s3/cret" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			forward(w, r)
		}))
		defer proxy.Close()
		login := func(password string) *Client {
			return newClient(t, Config{
				URLs:       []string{"https://scout:" + password + "@" + proxy.Listener.Addr().String() + "/solr/"},
				Collection: direct.collection,
				TLS:        proxy.Client().Transport.(*http.Transport).TLSClientConfig,
			})
		}
		must(t, search(login("s3%2Fcret")))
		if err := search(login("wrongcret")); err == nil || !strings.Contains(err.Error(), "401") ||
			strings.Contains(err.Error(), "cret") {
			t.Errorf("got %v", err)
		}
	})
}

func TestMalformedURLsAreRefusedWithoutThePassword(t *testing.T) {
	for _, address := range []string{"", "u:cret@h/solr", "http://u:cret@h", "http://u:s/cret@h/solr",
		"http://u:1/cret@h/solr", "ftp://u:cret@h/solr"} {
		if _, err := New(Config{URLs: []string{address}}); err == nil || strings.Contains(err.Error(), "cret") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestBalancer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, err := newBalancer([]string{"http://a/solr", "http://b/solr"})
		must(t, err)
		first, second := b.nodes[0], b.nodes[1]
		picks := func(want *node, why string) {
			t.Helper()
			got := b.acquire(b.nodes)
			b.release(got)
			if got != want {
				t.Fatalf("picked %s, though %s", got.url, why)
			}
		}
		busy := b.acquire(b.nodes)
		picks(second, "it is busy")
		picks(second, "it is still busy")
		b.release(busy)

		b.report(first, false)
		picks(second, "it is out")
		time.Sleep(probeInterval)
		picks(first, "a probe is due")
		picks(second, "it is out until a probe succeeds")
		picks(second, "it has had its probe")
		b.report(first, true)
		picks(first, "the other is back")

		b.report(first, false)
		b.report(second, false)
		picks(second, "all are out, so each has its turn")
		picks(first, "all are out, so each has its turn")
	})
}
