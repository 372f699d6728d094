package match

import "scoutmail/internal/scout"

// Sieve is the former name of Funnel.
type Sieve = Funnel

// Sieve is the former name of Funnel.
func (s *Scorer) Sieve(job *scout.Job) *Funnel { return s.Funnel(job) }

// NewLeaders is the former name of NewBestSoFar.
func NewLeaders(pool *Pool) *BestSoFar { return NewBestSoFar(pool) }
