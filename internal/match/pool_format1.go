package match

import (
	"time"

	"scoutmail/internal/scout"
)

// poolFormat1 is the pool as the first release stored it, in one gob. Gob finds fields by name, so no field may be
// renamed here or in the types that this one uses.
type poolFormat1 struct {
	Date     scout.Date
	At       time.Time
	Settings scout.MatchSettings
	Aliases  aliases

	Present, Reachable, Anywhere            *set
	Occupations, Industries, Skills, Places labelSets
	AvoidCompany, AvoidJob                  labelSets
	Companies                               scout.CompanyTree
	MinSalaries, Years, ActiveDays          []float64
	Twins                                   map[scout.CandidateNum][]scout.CandidateNum

	Profiles    []profile
	TitleModel  titleModel
	SkillModel  skillModel
	ResumeModel resumeModel
	PlaceIDs    dictionary

	CandidatesByID []scout.CandidateNum
	JobsByID       []scout.JobNum
	IDOrders       []uint32
}

func decodePoolFormat1(data []byte) (*Pool, error) {
	old, err := decodeGob[poolFormat1](data)
	if err != nil {
		return nil, err
	}
	places := labelSets{blankLabel: &set{Members: old.Anywhere.members()}}
	for place, members := range old.Places {
		places[place] = members
	}
	pool := &Pool{
		Date: old.Date, At: old.At, Settings: old.Settings, aliases: old.Aliases,
		present:   &set{Members: old.Present.members()},
		reachable: &set{Members: old.Reachable.members()},
		labels: map[string]labelSets{
			"occupations": old.Occupations,
			"industries":  old.Industries,
			"skills":      old.Skills,
			"locations":   places,
		},
		numbers: map[string]*numberField{
			"min_salary":     {values: old.MinSalaries},
			"years":          {values: old.Years},
			"last_active_at": {values: old.ActiveDays},
		},
		avoidCompany: old.AvoidCompany, avoidJob: old.AvoidJob, companies: old.Companies, sameAddress: old.Twins,
		profiles: old.Profiles, placeIDs: old.PlaceIDs,
		titleModel: old.TitleModel, skillModel: old.SkillModel, resumeModel: old.ResumeModel,
		CandidatesByID: old.CandidatesByID, JobsByID: old.JobsByID, IDOrders: old.IDOrders,
	}
	pool.setCatalogue(scout.BuiltIn, false)
	return pool, nil
}
