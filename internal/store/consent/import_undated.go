package consent

import (
	"context"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// undatedOptOuts gives a time to opt-outs that have none, and knows those that an earlier list has stored.
type undatedOptOuts struct {
	now time.Time
	// addresses has the current address of each candidate id.
	addresses map[string]string
	// consents has the latest consent of each candidate id alone, and of each address alone.
	consents map[scout.Subject]time.Time
	// listed has the latest time that an import gave to each opt-out. The keys' own times are zero.
	listed map[scout.OptOut]time.Time
}

// readUndated prepares for the opt-outs of a batch that have no time. It asks nothing if there are none.
func readUndated(
	ctx context.Context, db *sqldb.DB, optOuts []scout.OptOut, current map[string]string,
) (*undatedOptOuts, error) {
	u := &undatedOptOuts{
		now:       time.Now().UTC().Truncate(time.Microsecond),
		addresses: current,
		consents:  map[scout.Subject]time.Time{},
		listed:    map[scout.OptOut]time.Time{},
	}
	var ids, addresses []string
	for _, o := range optOuts {
		if o.At.IsZero() {
			ids, addresses = append(ids, o.CandidateID), append(addresses, o.Address)
		}
	}
	if len(ids) == 0 {
		return u, nil
	}
	ids, addresses = nonEmpty(ids), nonEmpty(slices.AppendSeq(addresses, maps.Values(current)))
	if err := u.readConsents(ctx, db, ids, addresses); err != nil {
		return nil, err
	}
	return u, u.readListed(ctx, db, ids, addresses)
}

// nonEmpty prepares values for IN, where an empty one would match every row that lacks the value.
func nonEmpty(values []string) []string {
	return append(slices.DeleteFunc(values, func(value string) bool { return value == "" }), sqldb.NoMatch)
}

func (u *undatedOptOuts) readConsents(ctx context.Context, db *sqldb.DB, ids, addresses []string) error {
	const consents = ` MAX(v.consented_at) AS at FROM candidates c STRAIGHT_JOIN candidate_versions v ON v.num = c.num
		WHERE v.consented_at IS NOT NULL `
	type consent struct {
		scout.Subject
		At time.Time `db:"at"`
	}
	return sqldb.Each(ctx, db, func(c consent) {
		u.consents[c.Subject] = c.At.UTC()
	}, `SELECT c.id AS candidate_id, '' AS address,`+consents+`AND c.id IN (?) GROUP BY c.id
		UNION ALL SELECT '', c.address,`+consents+`AND c.address IN (?) GROUP BY c.address`, ids, addresses)
}

func (u *undatedOptOuts) readListed(ctx context.Context, db *sqldb.DB, ids, addresses []string) error {
	const listed = `SELECT candidate_id, address, reason, at FROM optouts WHERE source = ? `
	return sqldb.Each(ctx, db, func(o scout.OptOut) {
		u.add(scout.OptOut{Subject: o.Subject, Reason: o.Reason}, o.At.UTC())
	}, listed+`AND candidate_id IN (?) UNION ALL `+listed+`AND candidate_id = '' AND address IN (?) ORDER BY at`,
		fromList, ids, fromList, addresses)
}

// add also records the opt-out without its address, as knownOptOuts does.
func (u *undatedOptOuts) add(o scout.OptOut, at time.Time) {
	u.listed[o] = at
	o.Address = ""
	u.listed[o] = at
}

// date returns a time that no stored consent is later than. It prefers the time that the opt-out was
// given before, so that a list which is imported every night adds nothing.
func (u *undatedOptOuts) date(o scout.OptOut) time.Time {
	consented := slices.MaxFunc([]time.Time{
		u.consents[scout.Subject{CandidateID: o.CandidateID}],
		u.consents[scout.Subject{Address: o.Address}],
		u.consents[scout.Subject{Address: u.addresses[o.CandidateID]}],
	}, time.Time.Compare)
	earlier := o
	if earlier.At = u.listed[o]; !earlier.At.IsZero() && earlier.Bars(consented) {
		return earlier.At
	}
	// The platform's clock may be ahead of ours.
	at := slices.MaxFunc([]time.Time{u.now, consented}, time.Time.Compare)
	u.add(o, at)
	return at
}
