package retention

import (
	"context"
	"fmt"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// peoplePage is how many people one transaction handles. It bounds how long a lock is held.
const peoplePage = 1000

// placeholder takes the place of a forgotten id and address. No real one starts with a space.
func placeholder(num scout.CandidateNum) string { return fmt.Sprintf(" (forgotten %d)", num) }

// placeholderOf is placeholder in SQL, for the number in a column.
func placeholderOf(column string) string { return `CONCAT(' (forgotten ', ` + column + `, ')')` }

// Forgetting is the answer to a request to forget someone.
type Forgetting struct {
	Candidate scout.CandidateNum
	// Sharers are the ids of other candidates who have one of the person's addresses.
	Sharers []string
	// Err is sqldb.ErrNotFound for an id that is not known.
	Err error
}

// BeginForgetting stops all mail to some candidates and all imports of them, and leaves their data for an erasure
// to remove. It answers for each id, and changes nothing that a running match reads.
func (s *Store) BeginForgetting(ctx context.Context, actor string, ids []string) (all []Forgetting, err error) {
	for page := range slices.Chunk(ids, peoplePage) {
		var answers []Forgetting
		if err := s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (changed bool, err error) {
			answers, changed, err = beginForgetting(ctx, tx, next, actor, page)
			return changed, err
		}); err != nil {
			return nil, err
		}
		all = append(all, answers...)
	}
	return all, nil
}

func beginForgetting(
	ctx context.Context, tx *sqldb.DB, revision int64, actor string, ids []string,
) (answers []Forgetting, changed bool, err error) {
	known, err := forgotten.NumbersOf(ctx, tx, ids)
	if err != nil {
		return nil, false, err
	}
	people, err := peopleOf(ctx, tx, ids)
	if err != nil {
		return nil, false, err
	}
	last, err := records.LastNum(ctx, tx, "candidates")
	if err != nil {
		return nil, false, err
	}
	answers = make([]Forgetting, len(ids))
	var fresh []*person
	for i, id := range ids {
		if p := people[id]; p != nil && known[id] == 0 {
			if p.num == 0 {
				last++
				p.num = last
			}
			known[id], fresh = p.num, append(fresh, p)
		}
		if answers[i].Candidate = known[id]; known[id] == 0 {
			answers[i].Err = notFound(id)
		}
	}
	if len(fresh) == 0 {
		return answers, false, nil
	}
	if err := markForgotten(ctx, tx, revision, actor, fresh); err != nil {
		return nil, false, err
	}
	sharers, err := markSharers(ctx, tx, fresh)
	for i, id := range ids {
		answers[i].Sharers = sharers[id]
	}
	return answers, true, err
}

// markForgotten stores the hashes of people's ids and addresses, retires their records, and requests the erasure.
func markForgotten(ctx context.Context, tx *sqldb.DB, revision int64, actor string, people []*person) error {
	names, nums := make([]forgotten.Names, len(people)), make([]scout.CandidateNum, len(people))
	retire := sqldb.NewBulk(ctx, tx, `INSERT INTO candidates (num, id)`, `ON DUPLICATE KEY UPDATE revision = NULL`)
	for i, p := range people {
		// A bounce of an old mail is reported under the placeholder.
		own, standIn := p.addresses[:len(p.addresses)-1], []string{placeholder(p.num)}
		names[i] = forgotten.Names{Candidate: p.num, IDs: append(standIn, p.id), Addresses: slices.Concat(standIn, own)}
		nums[i] = p.num
		retire.Add(p.num, p.id)
		err := audit.Add(ctx, tx, audit.Staff{Actor: actor}, "forget", scout.Subject{}, fmt.Sprint("number ", p.num))
		if err != nil {
			return err
		}
	}
	if err := retire.Flush(); err != nil {
		return err
	}
	if err := forgotten.Add(ctx, tx, names); err != nil {
		return err
	}
	return sqldb.ExecAll(ctx, tx,
		sqldb.Stmt(`UPDATE candidate_versions SET until_revision = ? WHERE num IN (?) AND until_revision = ?`,
			revision, nums, sqldb.StillCurrent),
		// Consent that is stored already came first, even if the platform's clock is ahead of MySQL's.
		sqldb.Stmt(`INSERT INTO erasures (candidate, requested_at)
			SELECT c.num, GREATEST(NOW(6), COALESCE(MAX(v.consented_at), NOW(6)))
			FROM candidates c LEFT JOIN candidate_versions v ON v.num = c.num WHERE c.num IN (?) GROUP BY c.num`, nums))
}

// markSharers stops the mail of other candidates at the people's addresses. It returns their ids by person's id.
func markSharers(ctx context.Context, tx *sqldb.DB, people []*person) (map[string][]string, error) {
	_, addresses := namesOf(people)
	const sharing = ` WHERE address IN (?) AND num NOT IN (SELECT candidate FROM erasures)`
	byAddress := map[string][]string{}
	add := func(who scout.Subject) { byAddress[who.Address] = append(byAddress[who.Address], who.CandidateID) }
	err := sqldb.Each(ctx, tx, add,
		`SELECT id AS candidate_id, address FROM candidates`+sharing+` ORDER BY id`, addresses)
	if err != nil {
		return nil, err
	}
	sharers := map[string][]string{}
	for _, p := range people {
		for _, address := range p.addresses {
			sharers[p.id] = append(sharers[p.id], byAddress[address]...)
		}
	}
	return sharers, sqldb.ExecIn(ctx, tx, `UPDATE candidates SET address_forgotten = TRUE`+sharing, addresses)
}

func namesOf(people []*person) (ids, addresses []string) {
	for _, p := range people {
		ids, addresses = append(ids, p.id), append(addresses, p.addresses...)
	}
	slices.Sort(addresses)
	return ids, slices.Compact(addresses)
}

// Unerased returns those who are forgotten and whose data may not be all gone.
func (s *Store) Unerased(ctx context.Context) ([]scout.CandidateNum, error) {
	return sqldb.Select[scout.CandidateNum](ctx, s.db,
		`SELECT candidate FROM erasures WHERE finished_at IS NULL ORDER BY candidate`)
}

// FinishErasure records that no store holds the candidates any more.
func (s *Store) FinishErasure(ctx context.Context, nums []scout.CandidateNum) error {
	return sqldb.ExecIn(ctx, s.db,
		`UPDATE erasures SET finished_at = NOW(6) WHERE candidate IN (?) AND finished_at IS NULL`, nums)
}
