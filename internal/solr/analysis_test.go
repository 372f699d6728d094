package solr

import (
	"math/rand/v2"
	"strings"
	"testing"

	"scoutmail/internal/keyword"
	"scoutmail/internal/scout"
)

// Package keyword tests the rules. This checks that Solr applies them, so that explanations are true.
func TestSolrAgreesWithExplain(t *testing.T) {
	pieces := strings.Split(`C++,C#,.NET,Java,8,3.11,Spring,Boot,ExcelVBA,R&D,it,IT,go,APIs,Ph.D.,'s,OR,-,*,",\,`+
		`${x},{!a},|,/, , ,。,・,組み込み,東京都,看護師長,二級,めっき,メッキ,サーバー,ツール,の,개발,`+strings.Repeat("я", 150), ",")
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	documents, terms := make([]Document, 100), make([]string, 300)
	for i := range documents {
		documents[i] = document(uint32(i), 2, some(12), some(12)+"\n"+some(3))
	}
	all := &scout.Keywords{Op: scout.KeywordOr}
	for i := range terms {
		terms[i] = scout.Fold(some(2))
		all.Operands = append(all.Operands, &scout.Keywords{Term: terms[i]})
	}
	terms = all.Terms()
	client := newCollection(t, 1)
	expect := fill(t, client, documents)
	sets, err := client.Search(t.Context(), terms, 1, expect)
	must(t, err)
	ofAll, err := client.Search(t.Context(), terms, 0, expect)
	must(t, err)
	hits := 0
	for _, d := range documents {
		for i, term := range keyword.Explain(all, d.Text).Terms {
			if sets[i].Contains(d.Num) != term.Found || ofAll[i].Contains(d.Num) != term.Found {
				t.Errorf("Solr disagrees on %q in %q: %s", term.Term, d.Text, term.Detail)
			}
			if term.Found {
				hits++
			}
		}
	}
	if hits < len(documents) {
		t.Errorf("only %d pairs are hits, which tests too little", hits)
	}
}
