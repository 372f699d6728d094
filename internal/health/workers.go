package health

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/store"
	"scoutmail/internal/store/installation"
)

const (
	// deadAfter is how long a worker may miss its heartbeats.
	deadAfter = 10 * time.Second
	// deathMemory is how long a death is remembered. It covers a supervisor's longest wait between two starts.
	deathMemory = 15 * time.Minute
	// sameMoment is how close deaths are that have one cause, such as the loss of a host.
	sameMoment = 5 * time.Second
	// shortestAlarm is the least time for which repeated deaths are reported.
	shortestAlarm = time.Minute
)

// CheckWorkers finds that no worker runs, that they keep dying, and whatever the live ones report. So a process
// needs no way to Solr or the relay to learn that the workers cannot reach it.
func CheckWorkers(db *store.Store) Check { return checkHeartbeats(db, judgeWorkers) }

// CheckDeaths is the part of CheckWorkers that a worker can use, since it must not repeat the reports of others.
func CheckDeaths(db *store.Store) Check { return checkHeartbeats(db, repeatedDeaths) }

func checkHeartbeats(db *store.Store, judge func([]installation.Heartbeat) []reason.Reason) Check {
	return Check{find: func(ctx context.Context) []reason.Reason {
		beats, err := db.Installation.Heartbeats(ctx)
		if err != nil {
			return nil // CheckMySQL reports an outage.
		}
		return judge(beats)
	}}
}

// Alive returns the heartbeats of the workers that are running.
func Alive(beats []installation.Heartbeat) []installation.Heartbeat {
	isDead := func(b installation.Heartbeat) bool { return b.Age >= deadAfter }
	return slices.DeleteFunc(slices.Clone(beats), isDead)
}

// dead returns the last heartbeats of the workers that died lately, newest first as they are stored.
func dead(beats []installation.Heartbeat) []installation.Heartbeat {
	return slices.DeleteFunc(slices.Clone(beats), func(b installation.Heartbeat) bool {
		return b.Age < deadAfter || b.Age > deathMemory
	})
}

func judgeWorkers(beats []installation.Heartbeat) []reason.Reason {
	found, alive := repeatedDeaths(beats), Alive(beats)
	if len(alive) == 0 {
		none := reason.Of(reason.NoWorker)
		if deaths := dead(beats); len(deaths) > 0 {
			none = none.Because(lastSeen(deaths[0]))
		}
		return append(found, none)
	}
	for _, beat := range alive {
		for _, problem := range beat.Problems {
			if problem.Cause != nil {
				problem.Cause = &reason.Reason{Code: reason.SeenByWorker, Name: beat.Name, Cause: problem.Cause}
			}
			found = append(found, problem)
		}
	}
	return found
}

// repeatedDeaths finds that a worker died, and later another. That ends once the next death is well overdue.
func repeatedDeaths(beats []installation.Heartbeat) []reason.Reason {
	deaths := dead(beats)
	earlier := slices.IndexFunc(deaths, func(b installation.Heartbeat) bool {
		return b.Age-deaths[0].Age > sameMoment
	})
	if earlier < 0 {
		return nil
	}
	last := deaths[0]
	if gap := deaths[earlier].Age - last.Age; last.Age > max(2*gap, shortestAlarm) {
		return nil
	}
	return []reason.Reason{reason.Of(reason.WorkersDying).Because(lastSeen(last))}
}

func lastSeen(beat installation.Heartbeat) reason.Reason {
	if beat.Step == "" {
		return reason.Reason{Code: reason.DiedIdle, Name: beat.Name, Count: beat.MemoryMiB}
	}
	return reason.Reason{Code: reason.DiedInStep, Name: beat.Name, Count: beat.MemoryMiB, Text: beat.Step}
}
