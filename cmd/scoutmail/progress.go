package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"scoutmail/starter"
)

// lineInterval is the time between the lines of one stage, where there is no terminal to redraw.
const lineInterval = 2 * time.Second

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// meter shows progress as a bar on a terminal, and as plain lines otherwise.
type meter struct {
	out   io.Writer
	shown starter.Progress
	at    time.Time
	bar   *progressbar.ProgressBar
}

func (a *app) newMeter() *meter { return &meter{out: a.stderr} }

// show is a starter.Watcher.
func (m *meter) show(p starter.Progress) {
	if p.Trouble != m.shown.Trouble && p.Trouble != "" {
		m.clear()
		fmt.Fprintln(m.out, p.Trouble)
	}
	m.shown.Trouble = p.Trouble
	newStage := p.Stage != m.shown.Stage || p.Total != m.shown.Total
	switch {
	case isTerminal(m.out):
		if newStage || m.bar == nil {
			m.clear()
			m.bar = newBar(m.out, p)
		}
		_ = m.bar.Set(p.Done)
	case !newStage && (p.Done == m.shown.Done || time.Since(m.at) < lineInterval):
		return
	case p.Total > 0:
		fmt.Fprintf(m.out, "%s: %s of %s\n", p.Stage, commas(p.Done), commas(p.Total))
	case p.Done > 0:
		fmt.Fprintf(m.out, "%s: %s\n", p.Stage, commas(p.Done))
	default:
		fmt.Fprintln(m.out, p.Stage)
	}
	m.shown, m.at = p, time.Now()
}

func newBar(out io.Writer, p starter.Progress) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(p.Stage), progressbar.OptionSetWidth(30),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0),
	}
	if p.Total > 0 || p.Done > 0 {
		options = append(options, progressbar.OptionShowCount())
	}
	if p.Total == 0 {
		return progressbar.NewOptions(-1, options...)
	}
	return progressbar.NewOptions(p.Total, options...)
}

// clear takes the bar off the screen, so that something else can be printed.
func (m *meter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}

// detached returns err, or after Ctrl-C says what became of the workflow.
func detached(ctx context.Context, err error, what, rejoin, cancel string) error {
	if ctx.Err() == nil {
		return err
	}
	return fmt.Errorf("detached; the %s goes on. Rejoin it with `%s`, or cancel it with `%s`", what, rejoin, cancel)
}
