package results

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// longSpan is the days in the longer of the two periods that totals are kept for. With those beside single days,
// a report of 90 days reads about 17 rows.
const longSpan = 8

// ScoreBand is the width of a band of scores, in points.
const ScoreBand = 10

// NoArm is the key of mail outside any experiment.
const NoArm = "none"

// Other keys that stand for no value.
const (
	allCompanies = ""
	unknown      = "unknown"
)

// event is something to count. A Measure of scouts is about one job of the mail, and the others have job 0.
type event struct {
	mail    *mail
	measure Measure
	job     scout.JobNum
}

// period identifies the rows of result_totals of all companies for some days.
type period struct {
	trial int64
	span  int
	first scout.Date
}

// tally is what a transaction adds to the totals of single days, by company.
type tally map[period]map[string]*cells

// cells are totals while they are being counted.
type cells struct {
	whole cell
	parts [len(packedBy)]map[string]*cell
}

type cell struct {
	Counts
	// lastEvent keeps a mail from being counted once for each of its jobs.
	lastEvent int
}

// part returns the cell of a key of the dimension packedBy[i].
func (c *cells) part(i int, key string) *cell {
	found := c.parts[i][key]
	if found == nil {
		if c.parts[i] == nil {
			c.parts[i] = map[string]*cell{}
		}
		found = new(cell)
		c.parts[i][key] = found
	}
	return found
}

func (c *cells) pack() packedTotals {
	t := totals{whole: c.whole.Counts}
	for i, byKey := range c.parts {
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			t.parts[i] = append(t.parts[i], part{key, byKey[key].Counts})
		}
	}
	return t.pack()
}

func (t tally) of(m *mail, company string) *cells {
	day := period{m.slot.Trial, 1, scout.Date(m.Day)}
	if t[day] == nil {
		t[day] = map[string]*cells{}
	}
	if t[day][company] == nil {
		t[day][company] = new(cells)
	}
	return t[day][company]
}

// count adds events to the stored totals. An event of Mails also counts the mail's scouts.
func (s *Store) count(ctx context.Context, events []event) error {
	employers, err := s.employersOf(ctx, events)
	if err != nil {
		return err
	}
	t := tally{}
	for i, e := range events {
		for place, job := range e.mail.Jobs {
			if e.job != 0 && e.job != job.Job {
				continue
			}
			company := employers.at(job.Job, e.mail.Revision)
			keys := keysOf(e.mail, place, company)
			for _, total := range [...]*cells{t.of(e.mail, allCompanies), t.of(e.mail, company)} {
				total.whole.note(i+1, e.measure)
				for dimension, key := range keys {
					total.part(dimension, key).note(i+1, e.measure)
				}
			}
		}
	}
	return s.save(ctx, t)
}

// note counts one scout of the event with this number.
func (c *cell) note(event int, measure Measure) {
	if measure == Mails {
		c.Counts[Scouts]++
	}
	if c.lastEvent != event {
		c.lastEvent = event
		c.Counts[measure]++
	}
}

// keysOf returns the keys of a mail's job in the order of packedBy. A band's key is its lowest score.
func keysOf(m *mail, place int, company string) [len(packedBy)]string {
	job := m.Jobs[place]
	placeKey := strconv.Itoa(place + 1)
	bandKey := strconv.Itoa(int(min(job.Score, scout.MaxScore-1).Float()) / ScoreBand * ScoreBand)
	if m.slot.PairsOnly {
		placeKey, bandKey = unknown, unknown
	}
	arm := cmp.Or(string(m.Arm), NoArm)
	return [...]string{m.slot.Name, strconv.Itoa(int(job.Job)), company, placeKey, bandKey, arm}
}

// employers has the company of each version of some jobs, the oldest first.
type employers map[scout.JobNum][]employer

type employer struct {
	Job       scout.JobNum `db:"num"`
	Revision  int64        `db:"revision"`
	CompanyID string       `db:"company_id"`
}

// at returns a job's company at a revision, so that a late outcome goes to the company that the scout went to.
func (e employers) at(job scout.JobNum, revision int64) string {
	company := unknown
	for i, version := range e[job] {
		if i == 0 || version.Revision <= revision {
			company = cmp.Or(version.CompanyID, unknown)
		}
	}
	return company
}

func (s *Store) employersOf(ctx context.Context, events []event) (employers, error) {
	found := employers{}
	for _, e := range events {
		for _, job := range e.mail.Jobs {
			found[job.Job] = nil
		}
	}
	for jobs := range slices.Chunk(slices.Sorted(maps.Keys(found)), sqldb.BatchRows) {
		if err := sqldb.Each(ctx, s.db, func(e employer) { found[e.Job] = append(found[e.Job], e) },
			`SELECT num, revision, company_id FROM job_headings WHERE num IN (?)
			UNION ALL SELECT num, revision, company_id FROM job_versions WHERE num IN (?) ORDER BY revision`,
			jobs, jobs); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// save adds a tally to the rows of its days, and to those of the longer periods that hold them.
func (s *Store) save(ctx context.Context, t tally) error {
	additions := map[period]map[string][]packedTotals{}
	for day, companies := range t {
		long := period{day.trial, longSpan, day.first - day.first%longSpan}
		additions[day] = map[string][]packedTotals{}
		if additions[long] == nil {
			additions[long] = map[string][]packedTotals{}
		}
		for company, total := range companies {
			packed := total.pack()
			additions[day][company] = []packedTotals{packed}
			additions[long][company] = append(additions[long][company], packed)
		}
	}
	for p, byCompany := range additions {
		for companies := range slices.Chunk(slices.Sorted(maps.Keys(byCompany)), sqldb.PageRows) {
			if err := s.addToRows(ctx, p, companies, byCompany); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) addToRows(ctx context.Context, p period, companies []string, add map[string][]packedTotals) error {
	type row struct {
		Company string `db:"company_id"`
		packedTotals
	}
	if err := sqldb.Each(ctx, s.db, func(r row) { add[r.Company] = append(add[r.Company], r.packedTotals) },
		`SELECT company_id, format, whole, parts FROM result_totals
		WHERE trial = ? AND span = ? AND day = ? AND company_id IN (?)`,
		p.trial, p.span, p.first.String(), companies); err != nil {
		return err
	}
	write := sqldb.NewBulk(ctx, s.db, `INSERT INTO result_totals (trial, span, day, company_id, format, whole, parts)`,
		`AS new ON DUPLICATE KEY UPDATE format = new.format, whole = new.whole, parts = new.parts`)
	for _, company := range companies {
		var sum totals
		for _, addition := range add[company] {
			if err := sum.add(addition); err != nil {
				return err
			}
		}
		packed := sum.pack()
		write.Add(p.trial, p.span, p.first.String(), company, packed.Format, packed.Whole, packed.Parts)
	}
	return write.Flush()
}
