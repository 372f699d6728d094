package importer

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
)

// A rejected row may have been meant to stop mail, so its subject is held until the row is corrected.

// holds is what one import has done about holds.
type holds struct {
	// placed has each hold that the import called for, without its cause and time.
	placed map[scout.Hold]bool
	people map[scout.Subject]bool
	// corrected are ended only when the whole input is in, since a later row may be rejected again.
	corrected []scout.Hold
}

func holdKey(h scout.Hold) scout.Hold {
	return scout.Hold{Subject: h.Subject, Kind: h.Kind, Awaits: h.Awaits}
}

// newHolds returns a row's hold on each of the ids and addresses.
func newHolds[R any](s *session, r *row[R], kind scout.HoldKind, awaits string, ids, addresses []string) []scout.Hold {
	hold := scout.Hold{Kind: kind, Awaits: awaits, At: time.Now(), Cause: s.source.Name}
	if r.fault != nil {
		hold.Cause = Problem{Source: s.source.Name, Line: r.Line, Cause: r.fault}.String()
	}
	var all []scout.Hold
	for _, id := range ids {
		hold.Subject = scout.Subject{CandidateID: id}
		all = append(all, hold)
	}
	for _, address := range addresses {
		hold.Subject = scout.Subject{Address: address}
		all = append(all, hold)
	}
	return slices.DeleteFunc(all, func(h scout.Hold) bool { return h.Subject == scout.Subject{} })
}

func (s *session) placeHolds(ctx context.Context, asked []scout.Hold) error {
	placed, err := s.db.Consent.PlaceHolds(ctx, s.mode, asked)
	if s.holds.placed == nil {
		s.holds.placed, s.holds.people = map[scout.Hold]bool{}, map[scout.Subject]bool{}
	}
	for _, h := range placed {
		s.holds.placed[holdKey(h)] = true
		if h.CandidateID != "" {
			h.Address = ""
		}
		s.holds.people[h.Subject] = true
	}
	s.summary.Held = len(s.holds.people)
	return err
}

// endHolds ends the holds that a whole input has corrected, and not called for again.
func (s *session) endHolds(ctx context.Context, kind Kind) error {
	if s.DryRun {
		return nil
	}
	if kind == OptOuts || kind == Exclusions {
		var err error
		if s.holds.corrected, err = s.db.Consent.AnsweredHolds(ctx, scout.HoldKind(kind)); err != nil {
			return err
		}
	}
	var (
		seqs  []int64
		again []scout.Hold
	)
	for _, h := range s.holds.corrected {
		if s.holds.placed[holdKey(h)] {
			again = append(again, h)
		} else {
			seqs = append(seqs, h.Seq)
		}
	}
	// Placed anew, a hold is later than this input's good rows, which the next import would take for its answer.
	if err := s.placeHolds(ctx, again); err != nil {
		return err
	}
	return s.db.Consent.EndHolds(ctx, seqs)
}

// limitingFields names the fields that can limit mail and that a row of candidates has columns for.
func limitingFields(catalogue *scout.Catalogue, columns *columns[candidate], r *row[candidate]) []string {
	var names []string
	for _, name := range r.Names {
		i := columns.fieldOf(name)
		if i < 0 {
			continue
		}
		f := catalogue.Candidates.Find(columns.schema.fields[i].name)
		if f == nil {
			// Only the spare columns of pay are not in the catalogue.
			f = catalogue.Candidates.Named("min_salary")
		}
		switch {
		case f.Type == scout.TypeStatus:
			// Each kind of status column says something else, so each goes by the first of its names.
			kind, _, _ := strings.Cut(columns.statusColumnOf(name).names, " ")
			names = append(names, kind)
		case f.LimitsMail:
			names = append(names, f.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// holdCandidates holds those whose rows may have carried a block.
func holdCandidates(ctx context.Context, s *session, rows []*row[candidate]) error {
	if len(rows) == 0 {
		return nil
	}
	columns, err := newColumns(candidateSchema(s.catalogue), s.Map)
	if err != nil {
		return err
	}
	var asked []scout.Hold
	for _, r := range rows {
		var addresses []string
		if len(r.ids) == 0 || r.doubtful {
			addresses = addressesIn(r.Row)
		}
		awaits := strings.Join(limitingFields(s.catalogue, columns, r), " ")
		asked = append(asked, newHolds(s, r, scout.HoldCandidate, awaits, r.ids, addresses)...)
	}
	if err := s.placeHolds(ctx, asked); err != nil {
		return err
	}
	hasRecord := func(r *row[candidate]) bool {
		return len(r.ids) != 1 || s.holds.people[scout.Subject{CandidateID: r.ids[0]}]
	}
	return s.holdSharers(ctx, slices.DeleteFunc(slices.Clone(rows), hasRecord))
}

var errSharerRefuses = errors.New("the input was refused, and this new record at a known address refuses some mail")

// holdSharers holds those who have the address of a new candidate who was not stored, and whose refusals would have
// covered them.
func (s *session) holdSharers(ctx context.Context, rows []*row[candidate]) error {
	var asked []scout.Hold
	for _, r := range rows {
		if c := &r.values; len(c.Avoids()) > 0 || c.Status != scout.StatusActive {
			r.fault = cmp.Or(r.fault, errSharerRefuses)
			asked = append(asked, newHolds(s, r, scout.HoldCandidate, "", nil, []string{scout.Address(c.Email)})...)
		}
	}
	return s.placeHolds(ctx, asked)
}

// noteCorrections finds the holds that accepted rows correct. A row corrects a hold if it has every limiting
// field that the rejected row had.
func noteCorrections(ctx context.Context, s *session, accepted []*row[candidate]) error {
	byID, ids := make(map[string]*row[candidate], len(accepted)), make([]string, len(accepted))
	for i, r := range accepted {
		byID[r.ids[0]], ids[i] = r, r.ids[0]
	}
	held, err := s.db.Consent.RecordHolds(ctx, ids)
	if err != nil || len(held) == 0 {
		return err
	}
	columns, err := newColumns(candidateSchema(s.catalogue), s.Map)
	if err != nil {
		return err
	}
	for _, h := range held {
		given := limitingFields(s.catalogue, columns, byID[h.CandidateID])
		lacks := func(name string) bool {
			settledByStatus := candidateStatus.columns[nameKey(name)] != nil && slices.Contains(given, statusField)
			// No row can give the column of a field that has been removed since.
			return columns.known(name) && !settledByStatus && !slices.Contains(given, name)
		}
		if !slices.ContainsFunc(strings.Fields(h.Awaits), lacks) {
			s.holds.corrected = append(s.holds.corrected, h)
		}
	}
	return nil
}

// holdOptedOut holds those whose opt-outs were rejected.
func holdOptedOut(ctx context.Context, s *session, rows []*row[scout.OptOut]) error {
	var asked []scout.Hold
	for _, r := range rows {
		if r.fault != nil {
			ids, addresses := []string{r.values.CandidateID}, append(addressesIn(r.Row), r.values.Address)
			asked = append(asked, newHolds(s, r, scout.HoldOptOut, string(r.values.Reason), ids, addresses)...)
		}
	}
	return s.placeHolds(ctx, asked)
}

// holdExcluded holds those whose exclusions were rejected, unless the row names nothing to exclude.
func holdExcluded(ctx context.Context, s *session, rows []*row[scout.Exclusion]) error {
	columns, err := newColumns(&exclusionSchema, s.Map)
	if err != nil {
		return err
	}
	var asked []scout.Hold
	for _, r := range rows {
		if r.fault == nil || errors.Is(r.fault, errNoValue) {
			continue
		}
		for _, target := range excludedIDs(columns, r) {
			asked = append(asked, newHolds(s, r, scout.HoldExclusion, target, []string{r.values.CandidateID}, nil)...)
		}
	}
	return s.placeHolds(ctx, asked)
}

// excludedIDs returns the ids of the jobs and companies in a rejected exclusion, with "" for one that is unreadable.
func excludedIDs(columns *columns[scout.Exclusion], r *row[scout.Exclusion]) (ids []string) {
	if r.Broken != nil {
		return []string{""}
	}
	for i, cell := range r.Cells {
		field := columns.fieldOf(r.Names[i])
		if field < 0 || !slices.Contains([]string{"job_id", "company_id"}, exclusionSchema.fields[field].name) {
			continue
		}
		listed, err := parseCompanies(input{Cell: cell})
		if ids = append(ids, listed...); err != nil {
			ids = append(ids, "")
		}
	}
	if len(ids) == 0 {
		return []string{""}
	}
	return ids
}

var address = regexp.MustCompile(`[\w.+-]{1,64}@[\w.-]{1,189}`)

// maxAddresses bounds the search of one row.
const maxAddresses = 10

func addressesIn(row table.Row) []string {
	text := []string{string(row.Raw)}
	for _, cell := range row.Cells {
		text = append(text, cell.Text)
	}
	found := address.FindAllString(scout.Fold(strings.Join(text, " ")), maxAddresses)
	for i := range found {
		found[i] = strings.TrimRight(found[i], ".")
	}
	return found
}
