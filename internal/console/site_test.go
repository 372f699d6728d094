package console

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/config"
	"scoutmail/internal/delivery"
	"scoutmail/internal/explain"
	"scoutmail/internal/importer"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/reason"
	"scoutmail/internal/reputation"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

// personal is in every piece of personal data that newSite stores, and in nothing else.
const personal = "zqx"

// reply is what the relay has said about a mail, and then about the whole slot.
const reply = "550 zqx1@mail.example is unknown"

// idleTemporal has no schedules, and takes no orders.
type idleTemporal struct{ Workflows }

func (idleTemporal) TemporalStatus(context.Context) (TemporalStatus, error) {
	return TemporalStatus{}, nil
}
func (idleTemporal) RunURL(*scout.Run) string   { return "" }
func (idleTemporal) SlotURL(*scout.Slot) string { return "" }

// newSite returns a console on which every page has something to show, troubles included.
func newSite(t *testing.T) *Console {
	ctx, by := t.Context(), audit.Staff{Actor: "ops", Note: "for " + personal}
	db, sql := storetest.OpenWithSQL(t)
	load := func(kind importer.Kind, csv string) {
		source := importer.Stream(string(kind)+".csv", strings.NewReader(csv))
		_, err := importer.Run(ctx, db, kind, source, importer.Options{Zone: time.UTC, Currency: scout.Yen})
		must(t, err)
	}
	load(importer.Jobs, "id,company_id,title\nj1,acme,Engineer\nj2,globex,Engineer\n")
	load(importer.Candidates, `id,email,name,title,consented_at,years
zqx1,zqx1@mail.example,Name zqx,Engineer zqx,2020-01-01,1
zqx2,zqx2@mail.example,Name zqx,Engineer zqx,2020-01-01,2
zqx3,zqx3@mail.example,Name zqx,Engineer zqx,2020-01-01,3
zqx4,zqx4@mail.example,Name zqx,Engineer zqx,2020-01-01,4
`)
	split := scout.Split{Name: "quiet", Share: scout.Everyone / 2}
	must(t, db.Experiments.Start(ctx, by, scout.Experiment{Split: split}))

	url, collection := testbed.Solr(t)
	index, err := solr.New(solr.Config{URLs: []string{url}, Collection: collection})
	must(t, err)
	must(t, index.Migrate(ctx))
	c, planner := newConsole(t, ""), delivery.Planner{Store: db, JobsPerMail: 3}
	run := publishRun(t, db, index)
	slots := delivery.Slots{Planner: planner, Calendar: c.Forecasts.Calendar, Validity: time.Hour}
	key := scout.SlotKey{Date: run.Date, Name: "morning"}
	_, err = db.Ledger.OpenSlot(ctx, key, time.Now().Add(time.Hour))
	must(t, err)
	must(t, slots.Write(ctx, key, run.ID))
	sql.MustExec(`UPDATE deliveries SET state = 'failed', reason = ? WHERE candidate = 1`, reason.Quote(reply))
	refusal := reason.Reason{Code: reason.RelayRefusesMail, Text: reply}
	sql.MustExec(`UPDATE slots SET brake = 'paused', reason = ?`, refusal)

	load(importer.Candidates, "id,years\nzqx2,zqx years\n")
	load(importer.OptOuts, "email,reason\nzqx3@mail.example,bounce\nzqx4@mail.example,unsubscribe\nzqx,bounce\n")
	must(t, db.Consent.SupportBlock(ctx, by, scout.Subject{CandidateID: "zqx1", Address: "zqx1@mail.example"}, "acme"))
	must(t, db.Rollout.SetEmployerStopped(ctx, by, "globex", true))
	must(t, db.Rollout.SetAllowlist(ctx, by, scout.Allowlist{"zqx1@mail.example"}))

	c.Store, c.Forecasts.Store, c.Reputation, c.Workflows = db, db, &reputation.Reader{Store: db}, idleTemporal{}
	c.Explainer = explain.New(planner).WithDrafts(index, scout.Yen)
	c.Composer = func() (*delivery.Composer, error) { return nil, errors.New("there is no sender") }
	return c
}

// publishRun does the steps of a match that has one chunk.
func publishRun(t *testing.T, db *store.Store, index *solr.Client) *scout.Run {
	ctx, p, unwatched := t.Context(), pipeline.New(db, index), func(int, int) {}
	done := func(_ scout.Step, err error) { must(t, err) }
	run, err := p.Freeze(ctx, "only", scout.DateOf(time.Now(), time.UTC), config.New().MatchSettings())
	must(t, err)
	done(p.IndexRun(ctx, run.ID, unwatched))
	done(p.Prepare(ctx, run.ID))
	done(p.Search(ctx, run.ID, 0))
	done(p.Score(ctx, run.ID, 0, unwatched))
	done(p.Rank(ctx, run.ID, 0))
	must(t, db.Runs.Publish(ctx, run.ID))
	return run
}
