package records

import (
	"cmp"
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Person is a candidate as a list of opt-outs or the like names them.
type Person struct {
	Label
	ConsentedAt sqldb.TimeColumn `db:"consented_at"`
}

// People finds the candidate whom each subject means: the one with its id, or else the first with its address.
// It leaves out the subjects that no record matches.
func (s *Store) People(ctx context.Context, subjects []scout.Subject) (map[scout.Subject]Person, error) {
	ids, addresses := []string{sqldb.NoMatch}, []string{sqldb.NoMatch}
	for _, who := range subjects {
		ids, addresses = append(ids, who.CandidateID), append(addresses, cmp.Or(who.Address, sqldb.NoMatch))
	}
	byID, byAddress := map[string]Person{}, map[string]Person{}
	err := sqldb.Each(ctx, s.db, func(p Person) { byID[p.ID], byAddress[p.Address] = p, p },
		`SELECT r.num, r.id, r.address, v.name, v.consented_at `+latestCandidates+`
		WHERE r.id IN (?) OR r.address IN (?) ORDER BY r.num DESC`, ids, addresses)
	people := map[scout.Subject]Person{}
	for _, who := range subjects {
		if p := cmp.Or(byID[who.CandidateID], byAddress[who.Address]); p.Num != 0 {
			people[who] = p
		}
	}
	return people, err
}
