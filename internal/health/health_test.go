package health

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/store"
	"scoutmail/internal/store/installation"
	"scoutmail/internal/testbed"
	"scoutmail/internal/words"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func codesOf(d Diagnosis) (codes []reason.Code) {
	for _, problem := range d {
		codes = append(codes, problem.Code)
	}
	return codes
}

func TestEveryCauseIsExplainedInEveryLanguage(t *testing.T) {
	for _, cause := range Causes {
		for _, lang := range words.Languages {
			said := Problem{Cause: cause}.In(lang)
			for _, text := range []string{said.Summary, said.Effect, said.Recovery, said.Action} {
				require.NotContains(t, text, cause.Code, lang)
			}
		}
	}
}

func TestTheWorstComesFirstAndMySQLExplainsMissingHeartbeats(t *testing.T) {
	findings := []reason.Reason{
		reason.Of(reason.SolrDown), reason.Of(reason.NoWorker), reason.Of(reason.RelayDown), reason.Of(reason.SolrDown),
	}
	d := diagnose(findings)
	require.Equal(t, []reason.Code{reason.NoWorker, reason.RelayDown, reason.SolrDown}, codesOf(d))
	d = d.WithError(&mysql.MySQLError{Number: 1290})
	require.Equal(t, []reason.Code{reason.MySQLReadOnly, reason.RelayDown, reason.SolrDown}, codesOf(d))
}

func TestHeartbeatsTellDeathsApart(t *testing.T) {
	none, dying := reason.NoWorker, reason.WorkersDying
	for name, c := range map[string]struct {
		ages []time.Duration
		want []reason.Code
	}{
		"none was ever started":           {nil, []reason.Code{none}},
		"one runs":                        {[]time.Duration{1}, nil},
		"the only one was killed":         {[]time.Duration{11}, []reason.Code{none}},
		"it was replaced":                 {[]time.Duration{1, 11}, nil},
		"a host with two was lost":        {[]time.Duration{1, 20, 21}, nil},
		"its replacement died too":        {[]time.Duration{1, 11, 27}, []reason.Code{dying}},
		"the supervisor waits":            {[]time.Duration{11, 27}, []reason.Code{dying, none}},
		"each lasts five minutes":         {[]time.Duration{1, 290, 590}, []reason.Code{dying}},
		"the latest has outlived them":    {[]time.Duration{1, 70, 86}, nil},
		"the one before died an hour ago": {[]time.Duration{1, 11, 3600}, nil},
	} {
		var beats []installation.Heartbeat
		for _, seconds := range c.ages {
			beats = append(beats, installation.Heartbeat{Age: seconds * time.Second})
		}
		require.Equal(t, c.want, codesOf(diagnose(judgeWorkers(beats))), name)
	}
}

func TestMySQLAndTheWorkersAreDiagnosed(t *testing.T) {
	ctx, dsn := t.Context(), testbed.MySQL(t)
	open := func(dsn string) *store.Store {
		db, err := store.Open(dsn)
		require.NoError(t, err)
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	db := open(dsn)
	require.NoError(t, db.Migrate(ctx))
	require.Empty(t, Diagnose(ctx, CheckMySQL(db)))

	t.Run("read-only", func(t *testing.T) {
		config, err := mysql.ParseDSN(dsn)
		require.NoError(t, err)
		config.Params = map[string]string{"transaction_read_only": "1"}
		d := Diagnose(ctx, CheckMySQL(open(config.FormatDSN())), CheckWorkers(db))
		require.Equal(t, []reason.Code{reason.MySQLReadOnly}, codesOf(d))
	})

	for want, swallowed := range map[reason.Code]string{reason.MySQLDown: "SELECT", reason.MySQLStalled: "INSERT"} {
		t.Run(string(want), func(t *testing.T) {
			limited, giveUp := context.WithCancel(ctx)
			defer giveUp()
			tapped := open(testbed.Tap(t, dsn, func(statement []byte) (pass, cut bool) {
				if bytes.HasPrefix(statement, []byte(swallowed)) {
					giveUp()
					return false, false
				}
				return true, false
			}))
			require.Equal(t, []reason.Code{want}, codesOf(diagnose(CheckMySQL(tapped).find(limited))))
		})
	}

	t.Run("a worker reports what only it sees", func(t *testing.T) {
		var solrIsBack atomic.Bool
		reporter := NewReporter(db, "worker")
		reporter.Ended("Score", fmt.Errorf("saving: %w", &mysql.MySQLError{Number: 1114}))
		monitor := NewMonitor([]Check{reporter.CheckSpace(), Probe(reason.SolrDown, func(context.Context) error {
			if solrIsBack.Load() {
				return nil
			}
			return errors.New("it hangs")
		})})
		running, stop := context.WithCancel(ctx)
		defer stop()
		go monitor.Run(running)
		vital, err := monitor.Vital(ctx)
		require.NoError(t, err)
		require.Equal(t, []reason.Code{reason.MySQLFull, reason.SolrDown}, codesOf(vital))

		go reporter.Run(running, monitor)
		await := func(want ...reason.Code) (d Diagnosis) {
			require.Eventually(t, func() bool {
				d = Diagnose(ctx, CheckWorkers(db))
				return fmt.Sprint(codesOf(d)) == fmt.Sprint(want)
			}, time.Minute, 50*time.Millisecond, want)
			return d
		}
		require.Equal(t, reporter.name+": it hangs", await(reason.MySQLFull, reason.SolrDown)[1].Detail.String())
		solrIsBack.Store(true)
		reporter.Ended("Score", nil)
		await()
		stop()
		require.False(t, await(reason.NoWorker)[0].Detail.Given(), "a worker that stopped did not die")
	})
}

func TestEachNewStepAsksForAHeartbeat(t *testing.T) {
	reporter := NewReporter(nil, "worker")
	asks := func(step string) bool {
		reporter.Began(step)
		select {
		case <-reporter.began:
			return true
		default:
			return false
		}
	}
	require.Equal(t, []bool{true, true, false}, []bool{asks("Prepare"), asks("Score"), asks("Score")})
}
