package digest

import (
	"bytes"
	"sync"
	"sync/atomic"
)

// keptFrames bounds the frames of one template.
const keptFrames = 1000

// framed is a template, and its frames by shape.
type framed struct {
	name string
	// refuses reports that the template does more with a text than a frame can.
	refuses atomic.Bool

	mu     sync.RWMutex
	frames map[string]*frame
}

func newFramed(name string) *framed { return &framed{name: name, frames: map[string]*frame{}} }

// frame returns nil for a shape that has none yet.
func (t *framed) frame(shape []byte) *frame {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.frames[string(shape)]
}

func (t *framed) keep(shape []byte, made *frame) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.frames) == keptFrames {
		clear(t.frames)
	}
	t.frames[string(shape)] = made
}

// run writes what a template makes of some data, through a frame if it can.
func run[D, S any](l *layout, t *framed, out *bytes.Buffer, data D, standInFor func(*form, D) (S, error)) error {
	if t.refuses.Load() {
		return l.forViews.ExecuteTemplate(out, t.name, data)
	}
	f := takeForm()
	defer f.giveBack()
	_, err := standInFor(f, data)
	made := t.frame(f.shape)
	if err == nil && made == nil {
		made, err = makeFrame(l, t, data, standInFor)
	}
	if err != nil {
		t.refuses.Store(true)
		return l.forViews.ExecuteTemplate(out, t.name, data)
	}
	return made.fill(out, f.texts)
}

func makeFrame[D, S any](l *layout, t *framed, data D, standInFor func(*form, D) (S, error)) (*frame, error) {
	f := &form{marking: true}
	standIn, err := standInFor(f, data)
	if err != nil {
		return nil, err
	}
	text, err := written(func(out *bytes.Buffer) error { return l.forStandIns.ExecuteTemplate(out, t.name, standIn) })
	if err != nil {
		return nil, err
	}
	made, err := newFrame(text, f)
	if err == nil {
		t.keep(f.shape, made)
	}
	return made, err
}
