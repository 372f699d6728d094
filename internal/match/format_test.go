package match_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// testdata holds one small run. The first release wrote its jobs, its results, and the files that end in .1.
// pool.3 is the same pool in that format. Add a file for each new one, and never write the old again.

func testdata(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

func storedJobs(t *testing.T) (jobs []*scout.JobVersion) {
	require.NoError(t, gob.NewDecoder(bytes.NewReader(testdata(t, "jobs.gob"))).Decode(&jobs))
	return jobs
}

func decoded(t *testing.T, data []byte) *match.Pool {
	pool, err := match.DecodePool(data)
	require.NoError(t, err)
	return pool
}

func encoded(t *testing.T, pool *match.Pool) []byte {
	data, err := pool.Encode()
	require.NoError(t, err)
	return data
}

func asLines[T any](items []T) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintln(&text, item)
	}
	// The first release had no fits. In its runs every job suits everyone.
	return regexp.MustCompile(`(\{\d+ \d+\.\d{4}) 100\}`).ReplaceAllString(text.String(), "$1}")
}

func TestAStoredRunOfAnyFormatGivesTheSameResults(t *testing.T) {
	jobs := storedJobs(t)
	chunk, err := match.DecodeChunk(testdata(t, "chunk.1"))
	require.NoError(t, err)
	for name, data := range map[string][]byte{
		"format 1":            testdata(t, "pool.1"),
		"format 3":            testdata(t, "pool.3"),
		"format 1, rewritten": encoded(t, decoded(t, testdata(t, "pool.1"))),
		"at an odd address":   slices.Concat([]byte{0}, testdata(t, "pool.3"))[1:],
	} {
		pool := decoded(t, data)
		shortlister := match.NewShortlister(pool, nil, nil, match.NewBestSoFar(pool))
		for _, job := range chunk.Jobs {
			compiled, err := pool.Compile(jobs[job.Num-1])
			require.NoError(t, err)
			require.NoError(t, shortlister.Add(compiled, job.IDOrder))
		}
		audiences, partials := shortlister.Finish()
		require.Equal(t, string(testdata(t, "audiences.txt")), asLines(audiences), name)
		for _, partial := range [][]byte{partials[0], testdata(t, "partial.1")} {
			ranker := match.NewRanker(pool, 0)
			require.NoError(t, ranker.Add(partial))
			require.Equal(t, string(testdata(t, "shortlists.txt")), asLines(ranker.Shortlists()), name)
		}
	}
}

func TestForgettingErasesFromAPoolOfAnyFormat(t *testing.T) {
	const ownWord = "qzxwv" // Candidate 1 alone has this title, skill and place.
	for _, name := range []string{"pool.1", "pool.3"} {
		require.Contains(t, string(testdata(t, name)), ownWord)
		pool := decoded(t, testdata(t, name))
		first := []scout.CandidateNum{1}
		require.Equal(t, first, pool.Among(first))
		eligible := map[scout.JobNum]int{}
		pool.Few(pool.CandidatesByID).CountEligible(eligible, storedJobs(t), nil)
		for _, job := range storedJobs(t) {
			audience, err := match.NewScorer(pool, nil).Matches(&job.Job)
			require.NoError(t, err)
			require.Len(t, audience, eligible[job.Num], name)
		}
		pool.Forget(first, storedJobs(t))
		data := encoded(t, pool)
		require.NotContains(t, string(data), ownWord, name)
		require.Empty(t, decoded(t, data).Among(first), name)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	newer := testdata(t, "pool.3")
	newer[1] = 200
	_, poolErr := match.DecodePool(newer)
	_, chunkErr := match.DecodeChunk(newer)
	partialErr := match.NewRanker(decoded(t, testdata(t, "pool.3")), 0).Add(newer)
	for _, err := range []error{poolErr, chunkErr, partialErr} {
		require.ErrorIs(t, err, scout.ErrNewerFormat)
		require.ErrorContains(t, err, "format 200")
	}
}

func TestAPoolThatIsCutShortIsRefused(t *testing.T) {
	for _, name := range []string{"pool.1", "pool.3"} {
		data := testdata(t, name)
		// The last 64 bytes may be padding.
		for end := 0; end < len(data)-64; end += 1 + end/20 {
			_, err := match.DecodePool(data[:end])
			require.ErrorContains(t, err, "damaged", "%s at %d bytes", name, end)
		}
	}
}
