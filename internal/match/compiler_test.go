package match_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
	"scoutmail/internal/synthetic"
)

func TestWhatIsCompiledChangesOnlyWithTheCompilersVersion(t *testing.T) {
	run, now := newRun()
	compiler, err := match.NewCompiler(&run.Settings, scout.BuiltIn)
	must(t, err)
	const prose = "k8s と機械学習でサーバーを運用。Running ＳＱＬ databases, C++ and S3."
	places, skills := []string{"Tokyo", "横浜市", "Remote"}, []string{"JS", "ＳＱＬ", "簿記2級"}
	candidate := scout.Candidate{
		ID: "c", Email: "C@mail.example", ConsentedAt: now, LastActiveAt: now, Title: "Senior エンジニア", Resume: prose,
		Occupations: []string{"Backend"}, Skills: skills, Locations: places, Years: scout.Some(3.5), CompanyID: "a",
	}
	job := scout.Job{
		ID: "j", CompanyID: "b", Title: "SRE", Description: prose, ClosesAt: now.Add(time.Hour), Locations: places,
		Scout: scout.Conditions{Occupations: []string{"Backend"}, Skills: skills, Keywords: "k8s OR -サーバー"},
	}
	sum := sha256.Sum256(append(compiler.Candidate(&candidate), compiler.Job(&job)...))
	require.Equal(t, "004751f555e1", fmt.Sprintf("%.6x", sum), "raise compilerVersion, and then put the new hash here")
}

func TestACompiledJobKeepsAllButItsProse(t *testing.T) {
	run, now := newRun()
	market := synthetic.New(synthetic.Options{Seed: 1, Jobs: 200, Today: now, OwnFields: 8})
	m := &matchtest.Market{Catalogue: market.Catalogue, Jobs: matchtest.NewGenerator(1, now).Market(200, 1).Jobs}
	for i := range market.Jobs {
		job := market.Job(i)
		job.Boost, job.DailyQuota, job.SalaryPeriod = scout.Some(2.5), scout.Some(i), scout.PerMonth
		m.Jobs = append(m.Jobs, job)
	}
	compiled, err := m.CompiledJobs(&run.Settings)
	must(t, err)
	for i, job := range m.Jobs {
		job.Description, job.URL = "", ""
		for _, field := range market.Catalogue.Jobs {
			require.True(t, field.At.Equal(&job, &compiled[i].Job), "%s of %s", field.Name, job.ID)
		}
	}
}

func TestACompiledRecordThatIsCutShortIsRefused(t *testing.T) {
	run, now := newRun()
	in, err := matchtest.NewGenerator(1, now).Market(1, 1).Input(run)
	must(t, err)
	whole := in.Candidates
	for _, percent := range []int{0, 30, 99} {
		in.Candidates = func(first, end uint32, visit func(uint32, []byte) error) error {
			return whole(first, end, func(num uint32, data []byte) error {
				return visit(num, data[:len(data)*percent/100])
			})
		}
		_, _, err = match.Build(in)
		require.ErrorContains(t, err, "damaged")
	}
}
