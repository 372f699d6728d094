package sample

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

var today = time.Date(2026, 4, 1, 9, 0, 0, 0, time.UTC)

func TestRecordsAreRepeatableAndComplete(t *testing.T) {
	m, again, names := New(2000, 2000, today), New(2000, 2000, today), map[string]string{}
	for i := range m.Jobs {
		j, c := m.Job(i), m.Candidate(i)
		if !reflect.DeepEqual(c, again.Candidate(i)) || !reflect.DeepEqual(j, again.Job(i)) {
			t.Fatalf("record %d differs between equal markets", i)
		}
		if text := j.CompanyName + j.Description + c.Name + c.Resume; strings.ContainsAny(text, "{}") {
			t.Fatalf("a placeholder is left in %q", text)
		}
		if j.SalaryMin.V >= j.SalaryMax.V || c.ConsentedAt.After(today) || c.LastActiveAt.After(today) {
			t.Fatalf("implausible: %+v, %+v", j, c)
		}
		if id, seen := names[j.CompanyName]; seen && id != j.CompanyID {
			t.Fatalf("%s and %s are both called %s", id, j.CompanyID, j.CompanyName)
		}
		names[j.CompanyName] = j.CompanyID
	}
}

// The demo stores its records with no import, so nothing else would catch a misspelt column or label.
func TestRecordsUseOnlyDeclaredColumnsAndKnownLabels(t *testing.T) {
	m := New(300, 300, today)
	catalogue := m.Catalogue()
	for i := range m.Jobs {
		j, c := m.Job(i), m.Candidate(i)
		wantKnown(t, catalogue.Jobs, &j, slices.Concat(j.Own, j.OwnRules))
		wantKnown(t, catalogue.Candidates, &c, slices.Concat(c.Own, c.OwnRules))
		for _, place := range slices.Concat(j.Locations, c.Locations) {
			require.True(t, catalogue.Atlas().Knows(place), place)
		}
	}
}

func wantKnown[R any](t *testing.T, fields scout.Fields[R], record *R, own scout.OwnValues) {
	for _, f := range fields {
		own = slices.DeleteFunc(own, func(value scout.OwnValue) bool { return value.Column == f.Name })
		if f.Labels != nil {
			for _, label := range f.List(record) {
				require.NotNil(t, f.Labels.Find(label), "%s: %s", f.Name, label)
			}
		}
	}
	require.Empty(t, own)
}
