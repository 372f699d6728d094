package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/match"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/testbed"
)

// unpacker reports whether a packed value has a candidate's number.
type unpacker func(packed []byte, num scout.CandidateNum) (bool, error)

func inBitmap(packed []byte, num scout.CandidateNum) (bool, error) {
	set := roaring.New()
	err := set.UnmarshalBinary(packed)
	return set.Contains(num), err
}

func inPairs(packed []byte, num scout.CandidateNum) (bool, error) {
	pairs := slices.Collect(history.UnpackPairs(packed))
	return slices.ContainsFunc(pairs, func(p scout.Pair) bool { return p.Candidate == num }), nil
}

func inBest(packed []byte, num scout.CandidateNum) (bool, error) {
	best := sqldb.UnpackBest(packed, nil)
	return slices.ContainsFunc(best, func(c scout.ScoredCandidate) bool { return c.Candidate == num }), nil
}

func inDecisions(packed []byte, num scout.CandidateNum) (bool, error) {
	all, err := policy.Unpack(packed)
	return slices.ContainsFunc(all, func(d policy.Decisions) bool { return d.Candidate == num }), err
}

// unpackers has every binary column that holds candidates' numbers.
var unpackers = map[string]unpacker{
	"history_blocks.pairs": inPairs, "history_blocks.recipients": inBitmap,
	"shadow_slots.pairs": inPairs, "shadow_slots.recipients": inBitmap,
	"keyword_sets.members": inBitmap, "counted_mails.candidates": inBitmap,
	"audiences.best": inBest, "decisions.packed": inDecisions,
	// No row may outlive its match.
	"partial_shortlists.entries": func([]byte, scout.CandidateNum) (bool, error) { return true, nil },
}

// plainBinaries are the other binary columns. None is compressed, so a search for text finds what they hold.
var plainBinaries = []string{
	// These hold no candidate's number.
	"audiences.fits", "catalogues.content", "catalogues.digest", "forgotten.digest", "forgotten_keys.sealed",
	"kept_messages.content", "kept_messages.digest", "keyword_sets.term", "models.body", "models.digest",
	"result_totals.parts", "result_totals.whole", "api_tokens.hash", "console_sessions.hash",
	"compiled_jobs.data",
	// This is in a row that names its candidate.
	"compiled_candidates.data",
	// These hold jobs, in a row that names its candidate.
	"deliveries.doubted", "deliveries.dropped", "deliveries.jobs", "deliveries.spares", "deliveries.spread",
	"shadow_mails.jobs", "shortlists.entries", "shortlists.fits",
	// A pool comes in pieces, and is searched whole.
	"run_parts.data",
}

// keptColumns are all that may have a value in a row that has a forgotten candidate's number.
var keptColumns = map[string][]string{
	"candidates": {"num", "id"},
	"erasures":   {"candidate", "requested_at", "finished_at"},
	"forgotten":  {"digest", "candidate"},
	"deliveries": {
		"slot_id", "candidate", "address", "state", "reason", "cause", "attempts", "revision", "changed_at",
		"change_id", "mailed_on",
	},
}

// tracesOf names the columns that hold more of a candidate than may stay. Their number must be one that nothing else
// has by chance. It reads the columns from the schema, and fails on a binary one that it has not been told about.
func (s *site) tracesOf(num scout.CandidateNum) []string {
	db, found := s.sql(), map[string]bool{}
	var columns []struct{ Table, Name, Type string }
	must(s.t, db.Select(&columns, "SELECT c.table_name AS `table`, c.column_name AS name, c.data_type AS type "+
		`FROM information_schema.columns c JOIN information_schema.tables t USING (table_schema, table_name)
		WHERE c.table_schema = DATABASE() AND t.table_type = 'BASE TABLE'`))
	for _, c := range columns {
		name := c.Table + "." + c.Name
		switch isBinary := strings.HasSuffix(c.Type, "blob") || strings.HasSuffix(c.Type, "binary"); {
		case strings.HasSuffix(c.Type, "int"):
			for _, filled := range s.filledColumns(c.Table, c.Name, num) {
				if !slices.Contains(keptColumns[c.Table], filled) {
					found[c.Table+"."+filled] = true
				}
			}
		case unpackers[name] != nil:
			query := fmt.Sprintf("SELECT `%s` FROM `%s` WHERE `%[1]s` IS NOT NULL", c.Name, c.Table)
			for _, row := range testbed.Rows(s.t, db, query) {
				has, err := unpackers[name](row[0].([]byte), num)
				if must(s.t, err); has {
					found[name] = true
				}
			}
		case isBinary && !slices.Contains(plainBinaries, name):
			s.t.Errorf("%s may hide a forgotten person: add it to unpackers or to plainBinaries", name)
		}
	}
	var shards []struct {
		Run scout.RunID
		N   int
	}
	must(s.t, db.Select(&shards, `SELECT DISTINCT run_id AS run, n FROM run_parts WHERE kind = 'pool'`))
	for _, shard := range shards {
		data, err := s.store.Runs.Pool(s.t.Context(), shard.Run, shard.N)
		must(s.t, err)
		pool, err := match.DecodePool(data)
		if must(s.t, err); len(pool.Among([]scout.CandidateNum{num})) > 0 {
			found["run_parts.data"] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// filledColumns returns the columns that have a value in the rows where one column has a number.
func (s *site) filledColumns(table, column string, num scout.CandidateNum) (filled []string) {
	db := s.sql()
	defer db.Close()
	rows, err := db.Queryx(fmt.Sprintf("SELECT * FROM `%s` WHERE `%s` = %d", table, column, num))
	must(s.t, err)
	defer rows.Close()
	for rows.Next() {
		row := map[string]any{}
		must(s.t, rows.MapScan(row))
		for name, value := range row {
			if !slices.Contains([]string{"<nil>", "[]", "0"}, fmt.Sprint(value)) {
				filled = append(filled, name)
			}
		}
	}
	must(s.t, rows.Err())
	return filled
}

// skipNumbersBefore registers ids that have no record, as an import of history does, so that the next candidate gets
// a number that nothing else has.
func (s *site) skipNumbersBefore(num scout.CandidateNum) {
	s.sql().MustExec(`INSERT INTO candidates (num, id) SELECT n, CONCAT('unused', n)
		FROM (SELECT ROW_NUMBER() OVER () AS n FROM ranks a, ranks b) numbers WHERE n < ?`, num)
}

// plantTraces gives a mailed candidate rows in the tables that take a provider, a trial or an experiment to fill.
func (s *site) plantTraces(num scout.CandidateNum, who scout.Subject) {
	db := s.sql()
	for _, statement := range []string{
		`INSERT INTO outcomes (candidate, job, kind, at, day) VALUES (?, 1, 'click', NOW(), CURDATE())`,
		`INSERT INTO link_visits SELECT ?, id, 1, NOW(), NOW(), 1 FROM slots`,
		`INSERT INTO shadow_mails (trial, slot_id, candidate, jobs) VALUES (9, 1, ?, x'00000001000001')`,
		`INSERT INTO relay_ids SELECT id, ?, 'an-id' FROM slots`,
		`INSERT INTO mail_reports SELECT id, ?, 'delivered', '', date, 'old.example', NOW(), 'webhook', 1 FROM slots`,
		`INSERT INTO participants SELECT 0, 9, p.num + n - 1, p.num, 'control', CURDATE()
			FROM (SELECT ? AS num) p, ranks WHERE n <= 2`,
		`UPDATE deliveries SET spread = jobs, doubted = jobs, spares = jobs, arm = 'control' WHERE candidate = ?`,
	} {
		db.MustExec(statement, num)
	}
	db.MustExec(`INSERT INTO kept_messages (digest, why, content, addresses) VALUES (RANDOM_BYTES(32), '', ?, ?)`,
		who.Address, "\n"+who.Address+"\n")
	db.MustExec(`INSERT INTO queued_unsubscribes (candidate_id, address, at, source) VALUES (?, ?, NOW(), 'page')`,
		who.CandidateID, who.Address)
	must(s.t, s.store.Results.Update(s.t.Context()))
}
