package match

import (
	"scoutmail/internal/memory"
	"scoutmail/internal/scout"
)

// workspace is what scoring a chunk reads and writes of each candidate. A chunk hands it on to the next, since it is
// slow to make.
type workspace struct {
	rows []candidateRow
	// lists holds each candidate's best jobs of this chunk, at the candidate's slot. Slot 0 is always empty.
	lists    []key
	listSize int
}

// candidateRow is all that bounding a pair's score needs to find about the candidate. It is one cache line.
type candidateRow struct {
	profile
	kind        uint32
	resumeScale float32
	// floor is the lowest score that can still be on the candidate's shortlist.
	floor  scout.Score
	slot   uint32
	skills shortSkills
}

func newWorkspace(pool *Pool) *workspace {
	w := &workspace{rows: make([]candidateRow, pool.size()), listSize: pool.Settings.ShortlistSize}
	// This makes room for everyone at once, so that the lists are never moved.
	w.lists = make([]key, w.listSize, (pool.size()+1)*w.listSize)
	memory.UseHugePages(w.rows)
	memory.UseHugePages(w.lists)
	memory.UseHugePages(pool.resumeModel.Words)
	for num := range scout.CandidateNum(pool.size()) {
		w.rows[num] = candidateRow{
			profile: pool.profiles[num], kind: pool.workKind(num), resumeScale: pool.resumeModel.Scales[num],
			skills: pool.skillModel.shorten(pool.skillModel.Spans[num]),
		}
	}
	return w
}

func (w *workspace) prefetchRow(num scout.CandidateNum) { memory.Prefetch(w.rows[num : num+1]) }

func (w *workspace) list(slot uint32) topKeys { return w.lists[int(slot)*w.listSize:][:w.listSize] }

// shortlist offers a job's key to a candidate.
func (w *workspace) shortlist(num scout.CandidateNum, k key) {
	row := &w.rows[num]
	if row.slot == 0 {
		row.slot = uint32(len(w.lists) / w.listSize)
		w.lists = append(w.lists, make([]key, w.listSize)...)
	}
	list := w.list(row.slot)
	list.offer(k)
	row.floor = max(row.floor, list.floor().score())
}
