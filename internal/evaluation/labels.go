package evaluation

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
)

// Limits of a file of labels.
const (
	maxRows  = 2_000_000
	maxGrade = 1000
)

// Pair names a candidate and a job by the user's own ids.
type Pair struct{ CandidateID, JobID string }

// Labels is a platform's judgement of some pairs.
type Labels struct {
	// Grades has each pair's highest grade. A pair is relevant if that is above 0.
	Grades map[Pair]float64
	// Unused names some of the columns that were not read.
	Unused []string
}

const unusedShown = 20

type column int

const (
	unused column = iota
	candidateColumn
	jobColumn
	gradeColumn
)

func columnOf(name string) column {
	switch scout.ColumnKey(name) {
	case "candidateid", "candidate":
		return candidateColumn
	case "jobid", "job":
		return jobColumn
	case "grade", "relevance", "relevant", "label", "rating", "replied":
		return gradeColumn
	}
	return unused
}

// ReadLabels reads a table of candidate_id, job_id and perhaps grade. Any bad row is an error, since a
// figure from part of the labels would pass for the whole.
func ReadLabels(file io.Reader, options table.Options) (*Labels, error) {
	options.Known = func(name string) bool { return columnOf(name) != unused }
	rows, err := table.Open(file, options)
	if err != nil {
		return nil, fmt.Errorf("reading candidate_id and job_id: %w", err)
	}
	defer rows.Close()
	labels := &Labels{Grades: map[Pair]float64{}}
	for count := 0; ; count++ {
		row, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF):
			return labels, nil
		case err != nil:
			return nil, err
		case count == maxRows:
			return nil, fmt.Errorf("more than %d rows; give a sample", maxRows)
		}
		if err := labels.add(&row); err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
}

func (l *Labels) add(row *table.Row) error {
	if row.Broken != nil {
		return row.Broken
	}
	var texts, names [gradeColumn + 1]string
	for i, cell := range row.Cells {
		name := row.Names[i]
		switch c := columnOf(name); {
		case c == unused:
			if name != "" && len(l.Unused) < unusedShown && !slices.Contains(l.Unused, name) {
				l.Unused = append(l.Unused, name)
			}
		case names[c] != "":
			return fmt.Errorf("%s and %s are the same column; keep one", names[c], name)
		case cell.Form == table.List || cell.Form == table.Nested:
			return fmt.Errorf("%s must be a string or a number", name)
		default:
			texts[c], names[c] = strings.TrimSpace(cell.Text), name
		}
	}
	pair, grade := Pair{texts[candidateColumn], texts[jobColumn]}, 1.0
	if pair.CandidateID == "" {
		return errors.New("candidate_id is missing")
	}
	if pair.JobID == "" {
		return errors.New("job_id is missing")
	}
	if names[gradeColumn] != "" {
		var ok bool
		if grade, ok = parseGrade(texts[gradeColumn]); !ok {
			return fmt.Errorf("%s must be a number from 0 to %d, or yes or no", names[gradeColumn], maxGrade)
		}
	}
	l.Grades[pair] = max(l.Grades[pair], grade)
	return nil
}

// parseGrade refuses an empty cell, which could mean either "no reply" or "the usual grade".
func parseGrade(text string) (float64, bool) {
	switch text = scout.Fold(text); text {
	case "yes", "y", "true":
		return 1, true
	case "no", "n", "false":
		return 0, true
	}
	grade, err := strconv.ParseFloat(text, 64)
	return grade, err == nil && grade >= 0 && grade <= maxGrade
}
