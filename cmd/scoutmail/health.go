package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"scoutmail/internal/health"
	"scoutmail/internal/reason"
	"scoutmail/internal/store"
	"scoutmail/internal/words"
	"scoutmail/starter"
)

// healthConnections keep a check that hangs from delaying the others.
const healthConnections = 4

// dialHealthStore opens the pool that the checks have to themselves.
func (a *app) dialHealthStore() (*store.Store, error) {
	db, err := a.dialStore()
	if err == nil {
		db.LimitConnections(healthConnections)
	}
	return db, err
}

// processChecks decide whether a worker or a server is ready.
func (a *app) processChecks(db *store.Store) []health.Check {
	agrees := func(context.Context) error { return a.agrees() }
	return []health.Check{health.CheckMySQL(db), health.Probe(reason.SettingsDisagree, agrees)}
}

// installationChecks find what is wrong beyond this process. s is nil if no setting says where Temporal is.
func installationChecks(db *store.Store, s *starter.Starter) []health.Check {
	checks := []health.Check{health.CheckWorkers(db), health.CheckAgreement(db), health.CheckTemporalLoss(db)}
	if s != nil {
		checks = append(checks, health.Probe(reason.TemporalDown, s.Probe))
	}
	return checks
}

// diagnose looks at the installation once, for a command.
func (a *app) diagnose(ctx context.Context) (health.Diagnosis, error) {
	db, err := a.dialHealthStore()
	if err != nil {
		return nil, err
	}
	s, err := a.lazyStarter(db)
	if err != nil {
		return nil, err
	}
	return health.Diagnose(ctx, append(installationChecks(db, s), health.CheckMySQL(db))...), nil
}

// explainProblem writes a problem as a few lines of English.
func explainProblem(problem health.Problem) string {
	said := problem.In(words.English)
	lines := []string{said.Summary + ".", oneLine(said.Detail), said.Effect, said.Recovery, said.Action}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n\n", "\n")
}

func (a *app) printDiagnosis(diagnosis health.Diagnosis) {
	for _, problem := range diagnosis {
		fmt.Fprintf(a.stdout, "ALERT: %s\n\n", strings.ReplaceAll(explainProblem(problem), "\n", "\n  "))
	}
}

// withDiagnosis adds to one of doctor's findings the problems of the part that it checks. err is the check's own.
func withDiagnosis(f finding, err error, diagnosis health.Diagnosis) finding {
	// A service that refuses doctor's own request has said more exactly what is wrong.
	if f.Status == "failed" && !errors.Is(err, context.DeadlineExceeded) && f.Check != string(health.Workers) {
		return f
	}
	var texts []string
	for _, problem := range diagnosis {
		if string(problem.Part) != f.Check {
			continue
		}
		texts = append(texts, explainProblem(problem))
		if f.Status = "failed"; problem.Passed {
			f.Status = "warning"
		}
	}
	if len(texts) > 0 && err != nil {
		texts = append(texts, f.Detail)
	}
	if len(texts) > 0 {
		f.Detail = strings.Join(texts, "\n")
	}
	return f
}

// healthMux serves liveness, which asks nothing of any service, and readiness. On a private port, readiness also
// gives each problem's detail, and the problems that lie elsewhere in the installation.
func healthMux(monitor *health.Monitor, private bool) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		shown, err := monitor.Vital(r.Context())
		if err != nil || len(shown) > 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
		if private {
			shown = monitor.Latest()
		}
		for _, problem := range shown {
			line := fmt.Sprintf("%s: %s", problem.Code, reason.Of(problem.Code))
			if private && problem.Detail.Given() {
				line += ": " + oneLine(problem.Detail.String())
			}
			fmt.Fprintln(w, line)
		}
	})
	return mux
}
