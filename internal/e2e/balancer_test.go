package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"scoutmail/internal/relay/relaytest"
)

func TestServersNeedNoStickyRouting(t *testing.T) {
	t.Parallel()
	s, relay := mailSite(t, 1, relaytest.Options{})
	s.worker()
	s.ok("mail", "--slot", "morning")

	_, first, _ := s.serve()
	_, second, _ := s.serve()
	servers := []http.Handler{proxyTo(t, first), proxyTo(t, second)}
	var turn atomic.Int64
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		servers[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	defer balancer.Close()
	link := optOutLink(t, relay.Messages()[0], balancer.URL)

	// Each form is offered by one server and posted to the other.
	for _, action := range []string{"?do=one-a-day", "?do=every-mail", "?do=block&amp;job=1", "?do=unsubscribe"} {
		reply, err := http.Get(link)
		must(t, err)
		page, err := io.ReadAll(reply.Body)
		must(t, err)
		must(t, reply.Body.Close())
		if !bytes.Contains(page, []byte(`action="`+action+`"`)) {
			t.Fatalf("the page has no form for %s:\n%s", action, page)
		}
		wantStatus(t, http.StatusOK, http.MethodPost, link+strings.Replace(action, "&amp;", "&", 1))
	}
	if blocks, optOuts := s.export("blocks"), s.export("optouts"); len(blocks) != 1 || len(optOuts) != 1 {
		t.Fatalf("the blocks are %v and the opt-outs %v", blocks, optOuts)
	}
}
