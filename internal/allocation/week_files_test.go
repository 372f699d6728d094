package allocation_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"scoutmail/internal/scout"
)

// record is a line of either file of a generated market, whose dates are bare and whose values are clean.
type record struct {
	ID, Email, Title, Resume, Description, Status string
	Occupations, Industries, Skills, Locations    []string
	Years                                         *float64

	CompanyID        string   `json:"company_id"`
	ConsentedAt      string   `json:"consented_at"`
	LastActiveAt     string   `json:"last_active_at"`
	MinSalary        *int64   `json:"min_salary"`
	BlockedCompanies []string `json:"blocked_companies"`
	SalaryMin        *int64   `json:"salary_min"`
	SalaryMax        *int64   `json:"salary_max"`
	DailyQuota       *int     `json:"daily_quota"`
	ScoutOccupations []string `json:"scout_occupations"`
	ScoutIndustries  []string `json:"scout_industries"`
	ScoutSkills      []string `json:"scout_skills"`
	ScoutMinYears    *float64 `json:"scout_min_years"`
	ScoutMaxYears    *float64 `json:"scout_max_years"`
	ScoutActiveDays  *int     `json:"scout_active_days"`
	ScoutKeywords    string   `json:"scout_keywords"`
}

func opt[T comparable](value *T) scout.Opt[T] {
	if value == nil {
		return scout.Opt[T]{}
	}
	return scout.Some(*value)
}

func eachRecord(t testing.TB, path string, visit func(*record)) {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var r record
		must(t, decoder.Decode(&r))
		visit(&r)
	}
}

// load reads a market whose keywords are all Latin words or compounds of four kanji.
func (w *week) load(t testing.TB, folder string) {
	date := func(text string) time.Time {
		if text == "" {
			return time.Time{}
		}
		day, err := scout.ParseDate(text)
		must(t, err)
		return day.Start(w.settings.Zone)
	}
	eachRecord(t, filepath.Join(folder, "jobs.jsonl"), func(r *record) {
		w.Jobs = append(w.Jobs, scout.Job{
			ID: r.ID, CompanyID: r.CompanyID, Title: r.Title, Description: r.Description, Skills: r.Skills,
			Closed: r.Status == "closed", Locations: r.Locations, DailyQuota: opt(r.DailyQuota),
			SalaryMin: opt(r.SalaryMin), SalaryMax: opt(r.SalaryMax),
			Scout: scout.Conditions{
				Occupations: r.ScoutOccupations, Industries: r.ScoutIndustries, Skills: r.ScoutSkills,
				Keywords: r.ScoutKeywords, ActiveDays: opt(r.ScoutActiveDays),
				MinYears: opt(r.ScoutMinYears), MaxYears: opt(r.ScoutMaxYears),
			},
		})
	})
	eachRecord(t, filepath.Join(folder, "candidates.jsonl"), func(r *record) {
		w.addCandidate(scout.Candidate{
			ID: r.ID, Email: r.Email, ConsentedAt: date(r.ConsentedAt), LastActiveAt: date(r.LastActiveAt),
			Title: r.Title, Resume: r.Resume, Years: opt(r.Years), Locations: r.Locations,
			Occupations: r.Occupations, Industries: r.Industries, Skills: r.Skills,
			MinSalary: opt(r.MinSalary), CompanyID: r.CompanyID, BlockedCompanies: r.BlockedCompanies,
		}, keywordsIn(r.Title+" "+r.Resume+" "+strings.Join(r.Skills, " ")))
	})
}

func keywordsIn(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
	notKanji := func(r rune) bool { return r <= unicode.MaxASCII || !unicode.Is(unicode.Han, r) }
	for run := range strings.FieldsFuncSeq(text, notKanji) {
		for kanji := []rune(run); len(kanji) >= 4; kanji = kanji[1:] {
			words = append(words, string(kanji[:4]))
		}
	}
	return words
}
