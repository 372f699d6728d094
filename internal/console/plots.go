package console

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"time"

	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
)

// Plots are SVG in percentages, so they stretch to any width while their text keeps its size.

// box is a rectangle of a plot, as shares of the plot's size.
type box struct {
	X, Y, Width, Height float64
	Class, Tip          string
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func share[N ~int | ~int32 | ~int64](part, whole N) float64 {
	return min(float64(part)/float64(max(whole, 1)), 1)
}

// stack lays boxes side by side. It drops those with no width.
func stack(boxes []box) []box {
	var x float64
	for i := range boxes {
		boxes[i].X = x
		x += boxes[i].Width
	}
	return slices.DeleteFunc(boxes, func(b box) bool { return b.Width == 0 })
}

func (l *language) tallyBar(t *scout.Tally) (boxes []box) {
	for _, count := range countsOf(t) {
		tip := l.name("state", count.State)
		boxes = append(boxes, box{Width: share(count.Mails, t.Planned), Class: string(count.State), Tip: tip})
	}
	return stack(boxes)
}

func (l *language) partsBar(parts []explain.Part) (boxes []box) {
	for _, part := range parts {
		boxes = append(boxes, box{Width: share(part.Score, scout.MaxScore), Class: "part-" + part.Name,
			Tip: fmt.Sprintf("%s %.1f", l.name("part", part.Name), part.Score.Float())})
	}
	return stack(boxes)
}

// columnPlot is a histogram or a series.
type columnPlot struct {
	Title, Caption string
	Most           int
	Columns        []box
	Ticks          []tick
	// Values lists the columns that are not 0, for a screen on which nothing can be pointed at.
	Values []plotValue
}

type plotValue struct {
	Label string
	Value int
}

type tick struct {
	X    float64
	Text string
}

// maxTicks is as many labels as fit a phone.
const maxTicks = 7

// columns plots values. label names one, briefly for the axis and in full for its tip. The value at anchor is among
// those that the axis names.
func (l *language) columns(
	key string, values []int, anchor int, label func(i int) (brief, full string),
) *columnPlot {
	plot := &columnPlot{Title: l.t(key), Caption: l.t(key + "_caption"), Most: slices.Max(values)}
	width, every := 1/float64(len(values)), (len(values)+maxTicks-1)/maxTicks
	for i, value := range values {
		brief, full := label(i)
		height, x := share(value, plot.Most), float64(i)*width
		if value > 0 {
			height = max(height, 0.01)
			plot.Values = append(plot.Values, plotValue{full, value})
		}
		column := box{X: x + width/10, Y: 1 - height, Width: width * 0.8, Height: height}
		column.Tip = full + ": " + number(value)
		plot.Columns = append(plot.Columns, column)
		if (i-anchor)%every == 0 {
			plot.Ticks = append(plot.Ticks, tick{x + width/2, brief})
		}
	}
	return plot
}

func (l *language) scorePlot(counts []int) *columnPlot {
	const step = 100 / scoreBins
	return l.columns("plot.scores", counts, 0, func(i int) (string, string) {
		return fmt.Sprint(i * step), fmt.Sprintf("%d–%d", i*step, (i+1)*step)
	})
}

// exposureBins counts values by powers of two: none, 1, 2 to 3, 4 to 7, and so on.
func exposureBins(values iter.Seq[int]) []int {
	bins := make([]int, maxTicks)
	for value := range values {
		bin := bits.Len(uint(value))
		for len(bins) <= bin {
			bins = append(bins, 0)
		}
		bins[bin]++
	}
	return bins
}

// exposurePlot adds to the first bin those of the jobs that are in no other.
func (l *language) exposurePlot(key string, bins []int, jobs int) *columnPlot {
	for _, counted := range bins {
		jobs -= counted
	}
	return l.columns(key, append([]int{max(jobs, 0)}, bins[1:]...), 0, func(i int) (string, string) {
		if i < 2 {
			return fmt.Sprint(i), fmt.Sprint(i)
		}
		return number(1<<(i-1)) + "+", number(1<<(i-1)) + "–" + number(1<<i-1)
	})
}

// dayPlot plots the recent days up to last.
func (l *language) dayPlot(key string, last scout.Date, byDay map[scout.Date]int) *columnPlot {
	first, values := last-recentDays+1, make([]int, recentDays)
	for i := range values {
		values[i] = byDay[first+scout.Date(i)]
	}
	return l.columns(key, values, recentDays-1, func(i int) (string, string) {
		day := first + scout.Date(i)
		return day.Start(time.UTC).Format("1/2"), day.String()
	})
}

// timeline draws a run's steps in order of start, a row to each chunk, range or whole stage.
type timeline struct {
	Steps  []box
	Stages []stageSpan
	Rows   int
	Middle time.Duration
	Length time.Duration
}

// stageSpan is the time from the start of a stage's first step to the end of its last.
type stageSpan struct {
	Stage scout.Stage
	Took  time.Duration
	start time.Time
}

func (t *timeline) extendStage(step scout.Step) {
	i := slices.IndexFunc(t.Stages, func(span stageSpan) bool { return span.Stage == step.Stage })
	if i < 0 {
		i, t.Stages = len(t.Stages), append(t.Stages, stageSpan{Stage: step.Stage, start: step.StartedAt})
	}
	t.Stages[i].Took = max(t.Stages[i].Took, step.EndedAt.Sub(t.Stages[i].start))
}

func (l *language) timeline(run *scout.Run, steps []scout.Step, now time.Time) *timeline {
	if len(steps) == 0 {
		return nil
	}
	if !run.EndedAt.IsZero() {
		now = run.EndedAt
	}
	t := &timeline{Length: now.Sub(run.FrozenAt), Middle: now.Sub(run.FrozenAt) / 2}
	type lane struct {
		stage scout.Stage
		n     int
	}
	rows := map[lane]int{}
	byStart := func(a, b scout.Step) int { return a.StartedAt.Compare(b.StartedAt) }
	for _, step := range slices.SortedFunc(slices.Values(steps), byStart) {
		at := lane{step.Stage, step.N}
		if step.Stage == scout.StageSearch {
			at.stage = scout.StageScore
		}
		if _, placed := rows[at]; !placed {
			rows[at] = len(rows)
		}
		t.extendStage(step)
		took := step.EndedAt.Sub(step.StartedAt)
		t.Steps = append(t.Steps, box{
			X: share(step.StartedAt.Sub(run.FrozenAt), t.Length), Y: float64(rows[at]),
			Width: max(share(took, t.Length), 0.003), Class: "stage-" + string(step.Stage),
			Tip: fmt.Sprintf("%s %d: %s", l.name("stage", step.Stage), step.N, l.took(took)),
		})
	}
	t.Rows = len(rows)
	for i := range t.Steps {
		t.Steps[i].Y, t.Steps[i].Height = (t.Steps[i].Y+0.12)/float64(t.Rows), 0.76/float64(t.Rows)
	}
	return t
}
