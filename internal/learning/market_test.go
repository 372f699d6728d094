package learning_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"scoutmail/internal/learning"
	"scoutmail/internal/scout"
)

// The indexes of the parts that vary in the test market.
const titlePart, salaryPart = 0, 4

var weights = scout.Weights{Title: 3, Salary: 1, Activity: 1}

var catalogue, _ = scout.NewCatalogue([]scout.Declaration{
	{Name: "shift", Of: scout.OfJob, Type: scout.OwnLabel},
	{Name: "colour", Of: scout.OfJob, Type: scout.OwnLabel},
	{Name: "commute", Of: scout.OfJob, Type: scout.OwnNumber},
}, nil)

// taste returns the logarithm of how much likelier a scout is to draw a response than an ordinary one.
type taste func(job *scout.Job, s *learning.Scout) float64

func indifferent(*scout.Job, *learning.Scout) float64 { return 0 }

func byWeights(s *learning.Scout) float64 {
	return weights.Title*float64(s.Earned[titlePart]) + weights.Salary*float64(s.Earned[salaryPart])
}

// mailMarket mails each person the best few of some random jobs each day. Whatever their taste, people differ
// widely in how readily they respond, favour the top of a mail, and respond less as the days pass. The keen ones are
// offered better jobs.
func mailMarket(seed uint64, people, days int, likes taste) *learning.Input {
	const jobs, employers, offered, mailed = 400, 40, 6, 4
	random := rand.New(rand.NewPCG(seed, 1))
	responses := []learning.Response{learning.Clicked, learning.Clicked, learning.Applied}
	in := &learning.Input{Jobs: map[scout.JobNum]*scout.Job{}, Catalogue: catalogue, Weights: weights}
	for num := range scout.JobNum(jobs) {
		job := &scout.Job{CompanyID: fmt.Sprint("co", num%employers)}
		job.Scout.MinYears = scout.Some(float64(random.IntN(10)))
		catalogue.Jobs.Named("shift").SetList(job, []string{[]string{"Day", "Night"}[random.IntN(2)]})
		catalogue.Jobs.Named("colour").SetList(job, []string{fmt.Sprint("colour", random.IntN(20))})
		catalogue.Jobs.Named("commute").SetList(job, []string{fmt.Sprint(random.IntN(90))})
		in.Jobs[num] = job
	}
	for person := range scout.CandidateNum(people) {
		keenness, years := random.Float64(), scout.Some(float64(10+random.IntN(5)))
		for day := range scout.Date(days) {
			mail := make([]learning.Scout, offered)
			for i := range mail {
				s := &mail[i]
				s.Candidate, s.Day, s.Job = person, 20_000+day, random.Uint32N(jobs)
				s.Earned[titlePart], s.Earned[salaryPart] = float32(random.Float64()+keenness)/2, random.Float32()
				s.YearsBeyond = scout.YearsBeyond(years, in.Jobs[s.Job].Scout.MinYears)
				s.Score = scout.MaxScore/2 + scout.Score(1000*byWeights(s))
			}
			slices.SortFunc(mail, func(a, b learning.Scout) int { return cmp.Compare(b.Score, a.Score) })
			opened := random.Float64() < keenness
			for place, s := range mail[:mailed] {
				s.Place = uint8(place + 1)
				chance := 0.4 * math.Exp(likes(in.Jobs[s.Job], &s)-0.4*float64(place)-0.05*float64(day))
				if opened && random.Float64() < chance {
					s.Response = responses[random.IntN(len(responses))]
				}
				in.Scouts = append(in.Scouts, s)
			}
		}
	}
	return in
}
