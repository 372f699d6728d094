package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"scoutmail/internal/localstack"
)

// loseASolrNode matches on two shards that each have a replica on both nodes, and kills one node midway.
func (l *lab) loseASolrNode(t *testing.T) {
	secondSolr := localstack.Options{Services: []localstack.Service{localstack.SecondSolr}, Attached: true}
	must(t, l.stack.Up(t.Context(), secondSolr))
	var (
		searches [2]atomic.Int64
		urls     []string
		// gate holds the run while the node is being killed.
		gate   sync.RWMutex
		before atomic.Int64
	)
	for i, address := range []string{l.SolrURL, l.SecondSolrURL} {
		node := proxyTo(t, address)
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path+" "+r.Method, solrSearch) && searches[i].Add(1) == 8 && i == 1 {
				gate.Lock()
				if err := l.stack.Kill(localstack.SecondSolr); err != nil {
					t.Error(err)
				}
				before.Store(searches[0].Load())
				gate.Unlock()
			}
			gate.RLock()
			defer gate.RUnlock()
			node.ServeHTTP(w, r)
		}))
		t.Cleanup(front.Close)
		urls = append(urls, front.URL+"/solr")
	}
	s := l.site(t, "SCOUTMAIL_SOLR_URLS="+strings.Join(urls, ","), "SCOUTMAIL_SOLR_COLLECTION=clustered",
		"SCOUTMAIL_SOLR_SHARDS=2", "SCOUTMAIL_SOLR_REPLICAS=2")
	s.worker()
	s.ok("match", "--chunk-jobs", "2")
	l.wantSameResults(s)
	t.Logf("the first node had %d searches, %d of them before the kill; the second had %d",
		searches[0].Load(), before.Load(), searches[1].Load())
	if l.stack.Running(localstack.SecondSolr) || before.Load() == 0 || searches[0].Load() == before.Load() {
		t.Error("the nodes did not share the searches until one died midway")
	}
}
