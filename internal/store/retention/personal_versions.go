package retention

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/catalogues"
	"scoutmail/internal/store/records"
)

// RecordVersion is a candidate's record as it was at some time.
type RecordVersion struct {
	Current bool
	Record  scout.Candidate
	// fields give the types of the record's own values.
	fields scout.Fields[scout.Candidate]
}

func (s *Store) recordVersions(ctx context.Context, num scout.CandidateNum) ([]RecordVersion, error) {
	stored, err := records.QueryCandidates(ctx, s.db, `WHERE v.num = ? ORDER BY v.revision`, num)
	if err != nil {
		return nil, err
	}
	catalogue, err := catalogues.New(s.db).Current(ctx)
	if err != nil {
		return nil, err
	}
	current, err := records.New(s.db).CurrentCandidates(ctx, []scout.CandidateNum{num})
	versions := make([]RecordVersion, len(stored))
	for i, v := range stored {
		versions[i].Record, versions[i].fields = v.Candidate, catalogue.Candidates
		versions[i].Current = len(current) > 0 && v.Revision == current[0].Revision
	}
	return versions, err
}

// MarshalJSON writes every field of the catalogue but the id, in its order and under the name that an import reads.
func (v RecordVersion) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	// The encoder that calls this method decides whether to escape HTML.
	encoder.SetEscapeHTML(false)
	fmt.Fprintf(&out, `{"current":%t`, v.Current)
	for _, f := range scout.CandidateFields {
		if f.Type == scout.TypeID {
			continue
		}
		fmt.Fprintf(&out, `,%q:`, f.Name)
		if err := encoder.Encode(jsonValue(f, &v.Record)); err != nil {
			return nil, err
		}
	}
	// These come from the record, so the values of a field that has been removed are exported too.
	for _, own := range slices.Concat(v.Record.Own, v.Record.OwnRules) {
		fmt.Fprintf(&out, `,%q:`, own.Column)
		if err := encoder.Encode(v.ownValue(own)); err != nil {
			return nil, err
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

// ownValue returns what to encode for an own column: a number or a string where its field holds one, or else a list.
func (v RecordVersion) ownValue(own scout.OwnValue) any {
	switch f := v.fields.Find(own.Column); {
	case f == nil || f.Type == scout.TypeLabels || f.CheckValue(&v.Record) != nil:
		return own.Items
	case f.Type == scout.TypeNumber:
		return f.Number(&v.Record).V
	default:
		return f.Text(&v.Record)
	}
}

// jsonValue returns what to encode for a field. Missing text is "", and any other missing value is null.
func jsonValue(f *scout.Field[scout.Candidate], c *scout.Candidate) any {
	if _, isText := f.At.(scout.TextAt[scout.Candidate]); !isText && !f.IsSet(c) {
		return nil
	}
	switch at := f.At.(type) {
	case scout.TextAt[scout.Candidate]:
		return *at(c)
	case scout.ListAt[scout.Candidate]:
		return *at(c)
	case scout.TimeAt[scout.Candidate]:
		return *at(c)
	case scout.StatusAt[scout.Candidate]:
		return *at(c)
	}
	return f.Number(c).V
}
