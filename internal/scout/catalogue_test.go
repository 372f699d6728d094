package scout

import (
	"os"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// members returns the name of each member of a record, by its address.
func members(record reflect.Value, into map[uintptr]string) map[uintptr]string {
	for field, value := range record.Fields() {
		if field.Type == reflect.TypeFor[OwnValues]() {
			continue
		}
		isValue := field.Type == reflect.TypeFor[time.Time]() || field.Type.Kind() != reflect.Struct
		if isValue || value.FieldByName("Valid").IsValid() {
			into[value.Addr().Pointer()] = field.Name
		} else {
			members(value, into)
		}
	}
	return into
}

func requireOneFieldForEachMember[R any](t *testing.T, fields Fields[R]) {
	record := reflect.ValueOf(new(R))
	left := members(record.Elem(), map[uintptr]string{})
	for _, f := range fields {
		address := reflect.ValueOf(f.At).Call([]reflect.Value{record})[0].Pointer()
		require.Contains(t, left, address, "%s reaches the same member as an earlier field", f.Name)
		delete(left, address)
	}
	require.Empty(t, left, "these members are not in the catalogue")
}

func TestEveryMemberOfARecordIsInTheCatalogueOnce(t *testing.T) {
	requireOneFieldForEachMember(t, CandidateFields)
	requireOneFieldForEachMember(t, JobFields)
}

func requireInManual[R any](t *testing.T, kind string, fields Fields[R]) {
	manual, err := os.ReadFile("../../docs/formats.md")
	require.NoError(t, err)
	row := regexp.MustCompile("(?m)^\\| `" + kind + "` \\|.*$").FindString(string(manual))
	for _, f := range fields {
		entry := "`" + f.Name + "`"
		if _, isList := f.At.(ListAt[R]); isList {
			entry = "`" + f.Name + "[]`"
		}
		if f.Required {
			entry = "**" + entry + "**"
		}
		require.Contains(t, row, entry, "docs/formats.md must list it among the fields of %s", kind)
	}
}

func TestEveryFieldIsInTheManual(t *testing.T) {
	requireInManual(t, "candidates", CandidateFields)
	requireInManual(t, "jobs", JobFields)
}

func TestEveryConditionComparesFieldsThatSuitItsKind(t *testing.T) {
	lists := []FieldType{TypeLabels, TypePlaces}
	numbers := []FieldType{TypeNumber, TypeCount, TypePay}
	suits := map[ConditionKind]struct{ job, candidate []FieldType }{
		AnyOf:       {lists, lists},
		AllOf:       {lists, lists},
		InRange:     {numbers, numbers},
		WithinDays:  {[]FieldType{TypeCount}, []FieldType{TypeTime, TypeConsent}},
		HasKeywords: {job: []FieldType{TypeKeywords}},
	}
	for _, c := range FieldConditions {
		require.NotEmpty(t, c.JobFields(), c.Name)
		require.Equal(t, c.Kind == InRange, c.Job == nil, c.Name)
		for _, f := range c.JobFields() {
			require.Contains(t, suits[c.Kind].job, f.Type, c.Name)
			require.True(t, f.LimitsMail, "%s is a condition, so a feed that empties it must be refused", f.Name)
		}
		if c.Kind != HasKeywords {
			require.Contains(t, suits[c.Kind].candidate, c.Candidate.Type, c.Name)
		}
	}
}
