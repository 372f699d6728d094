package forgotten

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Hash is what is kept of one forgotten id or address.
type Hash struct {
	Digest    []byte             `db:"digest"`
	Candidate scout.CandidateNum `db:"candidate"`
	// At is when the candidate was forgotten.
	At     time.Time `db:"requested_at"`
	Erased bool      `db:"erased"`
	// Rejoined reports that a new member has taken the id or address.
	Rejoined bool `db:"rejoined"`
}

// Stands reports whether there is a hash, and no new member has its id or address.
func (h *Hash) Stands() bool { return h != nil && !h.Rejoined }

// Bars reports whether a record with this consent must stay out. Even later consent waits for the erasure, which
// would take the new member's data too.
func (h *Hash) Bars(consentedAt time.Time) bool {
	return h != nil && (!h.Erased || !consentedAt.After(h.At))
}

// Hashes are those of one subject. Each is nil if that name was never forgotten.
type Hashes struct{ ID, Address *Hash }

func idText(id string) string           { return "id:" + id }
func addressText(address string) string { return "address:" + address }

func anyHash(ctx context.Context, db *sqldb.DB) (anyone bool, err error) {
	err = db.GetContext(ctx, &anyone, `SELECT EXISTS (SELECT 1 FROM forgotten)`)
	return anyone, err
}

// Find returns the hashes of each subject.
func (s *Store) Find(ctx context.Context, subjects []scout.Subject) ([]Hashes, error) {
	found := make([]Hashes, len(subjects))
	if anyone, err := anyHash(ctx, s.db); err != nil || !anyone {
		return found, err
	}
	k, _, err := openKey(ctx, s.db)
	if err != nil {
		return nil, err
	}
	digests := make([][]byte, 0, 2*len(subjects))
	for _, who := range subjects {
		digests = append(digests, k.digest(idText(who.CandidateID)), k.digest(addressText(who.Address)))
	}
	stored := map[string]*Hash{}
	for page := range slices.Chunk(digests, 2*sqldb.BatchRows) {
		if err := sqldb.Each(ctx, s.db, func(h Hash) { stored[string(h.Digest)] = &h },
			`SELECT f.digest, f.candidate, f.rejoined, e.requested_at, e.finished_at IS NOT NULL AS erased
			FROM forgotten f STRAIGHT_JOIN erasures e ON e.candidate = f.candidate
			WHERE f.digest IN (?)`, page); err != nil {
			return nil, err
		}
	}
	for i := range found {
		found[i] = Hashes{ID: stored[string(digests[2*i])], Address: stored[string(digests[2*i+1])]}
	}
	return found, nil
}

// Names are the ids and addresses of one person.
type Names struct {
	Candidate      scout.CandidateNum
	IDs, Addresses []string
}

// Add stores the hashes of people's names, under the revision's lock. Each person needs a row in erasures.
func Add(ctx context.Context, tx *sqldb.DB, people []Names) error {
	k, err := sealKey(ctx, tx)
	if err != nil {
		return err
	}
	// A name that is forgotten a second time counts from then.
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO forgotten (digest, candidate)`,
		`AS new ON DUPLICATE KEY UPDATE candidate = new.candidate, rejoined = FALSE`)
	for _, p := range people {
		for _, id := range p.IDs {
			insert.Add(k.digest(idText(id)), p.Candidate)
		}
		for _, address := range p.Addresses {
			insert.Add(k.digest(addressText(address)), p.Candidate)
		}
	}
	return insert.Flush()
}

// MarkRejoined lets the opt-outs and other facts about some names be stored again. The hashes stay, to keep out the
// old records.
func MarkRejoined(ctx context.Context, tx *sqldb.DB, hashes []*Hash) error {
	var digests [][]byte
	for _, h := range hashes {
		if h.Stands() {
			digests = append(digests, h.Digest)
		}
	}
	if len(digests) == 0 {
		return nil
	}
	return sqldb.ExecIn(ctx, tx, `UPDATE forgotten SET rejoined = TRUE WHERE digest IN (?)`, digests)
}
