package starter

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"scoutmail/internal/store/installation"
)

// A namespace belongs to one database, since every installation uses the same workflow ids and task queues.
//
// Another installation's database is refused. A database with the owner's tag in another place is either the owner,
// after a restore or a failover, or a copy of it. So it asks for the namespace, and gets it unless a worker that
// still uses the old place objects.

const (
	ownerID   = markerPrefix + "owner"
	ownerNote = "Never fires. It records which database this namespace belongs to. Do not delete it."
	// guardInterval is how often a worker looks at the owner, and objectionTime is how long it has to object.
	guardInterval, objectionTime = 3 * time.Second, 12 * time.Second
)

// ErrNamespaceTaken reports that the work in the namespace is another database's.
var ErrNamespaceTaken = errors.New("the Temporal namespace belongs to another database")

// owner is what the namespace's marker holds.
type owner struct {
	Tag, Place string
	// Asking is the place of a database that asks for the namespace.
	Asking string `json:",omitempty"`
	// Copies are the places that were refused. They stay so, or they would win at the owner's next restart.
	Copies []string `json:",omitempty"`
}

// ClaimNamespace makes sure that the namespace is this database's, or returns ErrNamespaceTaken.
func (s *Starter) ClaimNamespace(ctx context.Context) error {
	_, err := s.claim(ctx, "")
	return err
}

// GuardNamespace objects to copies of a worker's database, and claims the namespace again if Temporal has lost its
// data. It returns when ctx is done, or with ErrNamespaceTaken.
func (s *Starter) GuardNamespace(ctx context.Context, log *slog.Logger) error {
	for held := ""; ; {
		place, err := s.claim(ctx, held)
		switch {
		case errors.Is(err, ErrNamespaceTaken):
			return err
		case err == nil:
			held = place
		case ctx.Err() == nil:
			log.Warn("cannot check whose the namespace is; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(guardInterval):
		}
	}
}

// claim returns the place that owns the namespace. held is what it last returned to a worker, or empty.
func (s *Starter) claim(ctx context.Context, held string) (place string, err error) {
	marker := marker[owner]{s.Temporal, ownerID, ownerNote}
	for began := time.Now(); ; {
		db, err := s.Store.Installation.Database(ctx)
		if err != nil {
			return "", err
		}
		now, err := marker.read(ctx)
		if err != nil {
			return "", err
		}
		if now == nil {
			if err := s.claimFirst(ctx, marker, db); !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
				return db.Place, err
			}
			continue
		}
		next := *now
		switch {
		case now.Tag != db.Tag:
			return "", s.takenBy("is that of another installation, with the database " + now.Place)
		case db.ReadOnly:
			// In a failover it is not yet known where the database will be.
			return held, nil
		case now.Place == db.Place && (now.Asking == "" || held == ""):
			return db.Place, nil
		case now.Place == db.Place:
			next.Asking, next.Copies = "", append(next.Copies, now.Asking)
		case now.Place == held:
			// This worker's own connections have moved.
			next.Place, next.Asking = db.Place, ""
		case slices.Contains(now.Copies, db.Place):
			return "", s.takenBy("belongs to the database " + now.Place + ", of which this one is a copy")
		case now.Asking == db.Place && time.Since(began) > objectionTime, s.hasNoWorker(ctx):
			next.Place, next.Asking = db.Place, ""
		default:
			next.Asking = db.Place
		}
		if next.Place != now.Place || next.Asking != now.Asking {
			isUnchanged := func(last *owner) bool { return last.Place == now.Place && last.Asking == now.Asking }
			if err := marker.replace(ctx, &next, isUnchanged); err != nil {
				return "", err
			}
		}
		time.Sleep(pollInterval)
	}
}

func (s *Starter) hasNoWorker(ctx context.Context) bool {
	workers, err := s.Workers(ctx)
	return err == nil && workers == 0
}

// claimFirst claims a namespace that has no owner. One that an earlier release has used is known by its checkpoints.
func (s *Starter) claimFirst(ctx context.Context, marker marker[owner], db installation.Database) error {
	isCheckpoint := func(id string) bool { return strings.HasPrefix(id, markerPrefix) && id != ownerID }
	checkpoints, err := s.listedSchedules(ctx, isCheckpoint)
	if err != nil {
		return err
	}
	if len(checkpoints) > 0 && !slices.Contains(checkpoints, markerPrefix+db.Tag) {
		return s.takenBy("is that of another installation")
	}
	return marker.create(ctx, &owner{Tag: db.Tag, Place: db.Place})
}

func (s *Starter) takenBy(whose string) error {
	return fmt.Errorf("%w: %q %s.\nGive this installation its own TEMPORAL_NAMESPACE. If the other is gone for good, "+
		"terminate its workflows and delete the schedules whose ids start with %s",
		ErrNamespaceTaken, s.Settings.Services.TemporalNamespace, whose, schedulePrefix)
}

// ClaimLazily makes the starter claim the namespace before each order, for a server, which starts without Temporal.
func (s *Starter) ClaimLazily() { s.Temporal = claiming{s.Temporal, s.ClaimNamespace} }

// claiming is a client that leaves another database's workflows alone.
type claiming struct {
	client.Client
	claim func(context.Context) error
}

func (c claiming) ExecuteWorkflow(
	ctx context.Context, options client.StartWorkflowOptions, workflow any, args ...any,
) (client.WorkflowRun, error) {
	if err := c.claim(ctx); err != nil {
		return nil, err
	}
	return c.Client.ExecuteWorkflow(ctx, options, workflow, args...)
}

func (c claiming) SignalWorkflow(ctx context.Context, id, runID, signal string, arg any) error {
	if err := c.claim(ctx); err != nil {
		return err
	}
	return c.Client.SignalWorkflow(ctx, id, runID, signal, arg)
}

func (c claiming) CancelWorkflow(ctx context.Context, id, runID string) error {
	if err := c.claim(ctx); err != nil {
		return err
	}
	return c.Client.CancelWorkflow(ctx, id, runID)
}
