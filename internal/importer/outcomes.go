package importer

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/results"
)

// responseRow is a response as an input gives it.
type responseRow struct {
	scoutID, candidateID, jobID string
	scout.Response
}

var responseSchema = schema[responseRow]{
	about: func(o *responseRow) scout.Subject { return scout.Subject{CandidateID: o.candidateID} },
	keys:  [][]string{{"scout_id", "candidate_id"}, {"scout_id", "job_id"}, {"kind"}, {"at"}},
	fields: []field[responseRow]{{
		"scout_id", "scout スカウトID スカウト番号",
		into(words, func(o *responseRow) *string { return &o.scoutID }, parseID),
	}, {
		"candidate_id", scout.CandidateIDAliases,
		into(words, func(o *responseRow) *string { return &o.candidateID }, parseID),
	}, {
		"job_id", scout.JobIDAliases,
		into(words, func(o *responseRow) *string { return &o.jobID }, parseID),
	}, {
		"kind", "type event event_type action outcome 種別 種類 区分 反応 反応種別 アクション イベント イベント種別 結果",
		into(words, func(o *responseRow) *scout.ResponseKind { return &o.Kind }, parseResponseKind),
	}, {
		"at", "time timestamp date datetime occurred_at created_at 日時 日付 発生日 発生日時 反応日 反応日時",
		into(instant, func(o *responseRow) *time.Time { return &o.At }, parseTime),
	}},
}

// responseWords match whole words only, because 未応募 and 応募取消 are no applications.
var responseWords = map[scout.ResponseKind]*regexp.Regexp{
	scout.Click:   anyOf(`^click(s|ed)?$`, `^(リンク|url)?クリック(済み?)?$`, `^(求人)?閲覧(済み?)?$`),
	scout.Reply:   anyOf(`^(reply|replied|replies|response|responded)$`, `^(返信|返答|返事)(済み?|あり)?$`),
	scout.Apply:   anyOf(`^(apply|applied|applications?)$`, `^(応募|エントリー)(済み?|あり|完了)?$`),
	scout.Dismiss: anyOf(`^(dismiss(ed|al)?|declined?|notinterested)$`, `^(辞退(済み?)?|興味(なし|無し|がない)|見送り|非表示)$`),
}

func parseResponseKind(in input) (scout.ResponseKind, error) {
	key := nameKey(in.Text)
	for kind, pattern := range responseWords {
		if pattern.MatchString(key) {
			return kind, nil
		}
	}
	return "", errors.New("expected click, reply, apply or dismiss")
}

var (
	errNoSuchScout = errors.New("scout_id: no scout has this id; for other mail, give candidate_id and job_id")
	errOtherScout  = errors.New("scout_id: it is the id of another candidate's or job's scout")
)

func importOutcomes(ctx context.Context, s *session) error {
	var days []scout.Date
	err := loadFacts(ctx, s, &responseSchema, func(rows []*row[responseRow]) (int, int, error) {
		if err := findScouts(ctx, s, validRows(rows)); err != nil {
			return 0, 0, err
		}
		if err := findPairs(ctx, s, validRows(rows)); err != nil {
			return 0, 0, err
		}
		var responses []scout.Response
		for _, o := range validValues(rows) {
			responses = append(responses, o.Response)
			days = append(days, scout.DateOf(o.At, s.Zone))
		}
		if len(days) > 0 {
			days = []scout.Date{slices.Min(days), slices.Max(days)}
		}
		added, err := s.db.Results.Add(ctx, s.mode, s.Zone, responses)
		return added, len(responses) - added, err
	})
	if err != nil || s.DryRun || len(days) == 0 {
		return err
	}
	if err := s.db.Results.Update(ctx); err != nil {
		return err
	}
	covered := results.Query{From: scout.Some(days[0]), To: scout.Some(days[1])}
	s.summary.UnmatchedOutcomes, err = s.db.Results.Unmatched(ctx, covered)
	return err
}

// findScouts fills in what each row's scout id stands for. An id of another system does no harm in a row that also
// names the pair.
func findScouts(ctx context.Context, s *session, rows []*row[responseRow]) error {
	var pairs []scout.Pair
	for _, r := range rows {
		if ref, ok := scout.ParseScoutID(r.values.scoutID); ok {
			pairs = append(pairs, ref.Pair)
		}
	}
	identities, err := s.db.Results.Identify(ctx, pairs)
	if err != nil {
		return err
	}
	differs := func(given, id string) bool { return given != "" && given != id }
	for _, r := range rows {
		o := &r.values
		ref, _ := scout.ParseScoutID(o.scoutID)
		switch identity, known := identities[ref.Pair]; {
		case !known && (o.candidateID == "" || o.jobID == ""):
			r.fault = errNoSuchScout
		case !known:
		case identity.Forgotten:
			r.fault = errForgotten
		case differs(o.candidateID, identity.CandidateID) || differs(o.jobID, identity.JobID):
			r.fault = errOtherScout
		default:
			o.ScoutRef = ref
		}
	}
	return nil
}

// findPairs numbers the candidate and the job of each row that names no scout.
func findPairs(ctx context.Context, s *session, rows []*row[responseRow]) error {
	var unnamed []*responseRow
	var candidateIDs, jobIDs []string
	for _, r := range rows {
		if o := &r.values; o.Slot == 0 {
			unnamed = append(unnamed, o)
			candidateIDs = append(candidateIDs, o.candidateID)
			jobIDs = append(jobIDs, o.jobID)
		}
	}
	pairs, err := s.db.Results.Pairs(ctx, s.mode, candidateIDs, jobIDs)
	for i, pair := range pairs {
		unnamed[i].Pair = pair
	}
	return err
}
