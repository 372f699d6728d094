package match

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestCompaniesThatMeanEachOtherGetEachAvoiderOnce(t *testing.T) {
	const twins = 12
	ps, meanings := &people{pool: &Pool{avoidCompany: labelSets{}}}, scout.BlockMeanings{}
	for i := range twins {
		ps.pool.avoidCompany.add(fmt.Sprint(i), uint32(i))
		for step := 1; step < twins; step++ {
			meanings[fmt.Sprint(i)] = append(meanings[fmt.Sprint(i)], fmt.Sprint((i+step)%twins))
		}
	}
	ps.addMeanings(meanings)
	for _, avoiders := range ps.pool.avoidCompany {
		require.Equal(t, twins, avoiders.len())
	}
}

func TestForgettingKeepsOnlyTheOccupationsThatJobsLookUp(t *testing.T) {
	p, err := newPool(&scout.MatchSettings{}, scout.BuiltIn)
	require.NoError(t, err)
	p.workModel = &workModel{IDs: map[uint64]uint32{hashText("cook"): 1, hashText("baker"): 2, hashText("diver"): 3}}
	job := scout.Job{Occupations: []string{"Cook"}, Scout: scout.Conditions{Occupations: []string{"baker"}}}
	p.forgetOccupations([]*scout.JobVersion{{Job: job}})
	require.Equal(t, map[uint64]uint32{hashText("cook"): 1, hashText("baker"): 2}, p.workModel.IDs)
}
