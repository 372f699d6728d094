package delivery

import (
	"testing"

	"scoutmail/internal/scout"
)

func TestALabelThatMovesUnderARefusalStopsAJob(t *testing.T) {
	db := newDatabase(t)
	for _, beforePlan := range []bool{true, false} {
		w := db.world(t, 3, 2, nil)
		putParent := func(parent string) {
			catalogue, err := scout.NewCatalogue(nil, []scout.Label{
				{Field: "industries", Code: "finance"}, {Field: "industries", Code: "crypto", Parent: parent},
			})
			must(t, err)
			must(t, w.db.Catalogues.Put(w.ctx, catalogue))
		}
		putParent("")
		w.jobs[0].Industries, w.candidates[0].Refused.Industries = []string{"crypto"}, []string{"finance"}
		run := w.match(w.today)
		if beforePlan {
			putParent("finance")
		}
		key := w.plan(run, "morning")
		if !beforePlan {
			putParent("finance")
		}
		w.dispatch(key)
		w.wantLedger(key, "c1 sent j2 j3", "c2 sent j1 j2")
	}
}
