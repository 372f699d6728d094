package config

import (
	"errors"
	"runtime"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

// Match holds the settings of matching.
type Match struct {
	ShortlistSize   int
	Cooldowns       scout.Cooldowns
	Weights         scout.Weights
	AliasesFile     string
	Aliases         scout.AliasGroups
	BuiltinAliases  bool
	ChunkJobs       int
	ChunkWindow     int
	ShardCandidates int
	Slots           int
}

type weightSetting struct {
	part     string
	target   *float64
	fallback float64
}

func (m *Match) weights() []weightSetting {
	w := &m.Weights
	return []weightSetting{
		{"title", &w.Title, 25}, {"skills", &w.Skills, 25}, {"resume", &w.Resume, 20}, {"experience", &w.Experience, 8},
		{"salary", &w.Salary, 40}, {"location", &w.Location, 5}, {"activity", &w.Activity, 7},
		{"preferences", &w.Preferences, 15},
	}
}

func (m *Match) declare(flags *pflag.FlagSet) {
	flags.IntVar(&m.ShortlistSize, "shortlist-size", 20, "jobs kept for each candidate, up to 100")
	flags.IntVar(&m.Cooldowns.PairDays, "pair-cooldown-days", 90,
		"days before a candidate may be sent the same job again")
	flags.IntVar(&m.Cooldowns.EmployerDays, "employer-cooldown-days", 7,
		"days before the same employer may reach a candidate again")
	for _, w := range m.weights() {
		flags.Float64Var(w.target, "weight-"+w.part, w.fallback,
			"weight of the score's "+w.part+" part, from 0 to 1000")
		share(flags, "weight-"+w.part)
	}
	flags.StringVar(&m.AliasesFile, "aliases-file", "",
		"file with, on each line, names that mean the same, between commas")
	flags.BoolVar(&m.BuiltinAliases, "builtin-aliases", true,
		"also use the built-in aliases, such as k8s for Kubernetes")
	flags.IntVar(&m.ChunkJobs, "chunk-jobs", 8000, "most jobs in one chunk of a match; results do not depend on it")
	flags.IntVar(&m.ShardCandidates, "shard-candidates", 250_000,
		"most candidates that a worker scores at a time, which bounds its memory; results do not depend on it")
	flags.IntVar(&m.ChunkWindow, "chunk-window", 8,
		"most chunks under way at once; give all workers' match slots together or more")
	flags.IntVar(&m.Slots, "match-slots", min(runtime.GOMAXPROCS(0)+1, 8),
		"steps of a match that one worker runs at once (default: its cores plus 1, up to 8)")
	share(flags, "shortlist-size", "pair-cooldown-days", "employer-cooldown-days", "aliases-file", "builtin-aliases")
}

func (m *Match) validate() error {
	errs := []error{
		m.readAliases(),
		m.validateWeights(),
		within("shortlist_size", m.ShortlistSize, 1, scout.MaxShortlistSize),
		within("pair_cooldown_days", m.Cooldowns.PairDays, 1, 3650),
		within("employer_cooldown_days", m.Cooldowns.EmployerDays, 0, 3650),
		within("chunk_jobs", m.ChunkJobs, 1, 20_000),
		within("shard_candidates", m.ShardCandidates, 10, 10_000_000),
		within("chunk_window", m.ChunkWindow, 1, 200),
		within("match_slots", m.Slots, 1, 12),
	}
	return errors.Join(errs...)
}

// MatchSettings returns what a run started now would freeze.
func (s *Settings) MatchSettings() scout.MatchSettings {
	m := &s.Match
	return scout.MatchSettings{
		Zone: s.Zone.String(), ShortlistSize: m.ShortlistSize, Cooldowns: m.Cooldowns, Weights: m.Weights,
		ChunkJobs: m.ChunkJobs, ShardCandidates: m.ShardCandidates,
		Aliases: m.Aliases, BuiltinAliases: m.BuiltinAliases,
	}
}

// IsOfMatching reports whether a key is one of the settings of matching.
func IsOfMatching(key string) bool {
	var flags pflag.FlagSet
	new(Match).declare(&flags)
	return flags.Lookup(flagName(key)) != nil
}

// IsFrozenByRun reports whether a key is one of the settings that a new run is made by.
func IsFrozenByRun(key string) bool { return key == "time_zone" || IsOfMatching(key) }
