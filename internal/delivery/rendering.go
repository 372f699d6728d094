package delivery

import (
	"runtime"
	"slices"
	"time"

	"scoutmail/internal/scout"
)

// rendering is the making of one message. It may begin before the mail is claimed, so that the processors work while
// the claim waits for the disk. Its message is sent only if the claim turns out as it expected.
type rendering struct {
	claim *Claim
	began time.Time
	// message and err are set when done is closed.
	done    chan struct{}
	message []byte
	err     error
}

// startRenderers leaves one processor free. Go looks for the replies of MySQL and the relay only when a processor has
// nothing to do, so claims would otherwise wait for all rendering to end.
func (p *pass) startRenderers() (stop func()) {
	p.renderings = make(chan *rendering, 2*len(p.lanes))
	for range max(runtime.GOMAXPROCS(0)-1, 1) {
		go func() {
			for r := range p.renderings {
				composer := p.composerOf(r.claim.Arm)
				mail := composer.Compose(p.slot, r.claim.Catalogue, r.claim.Candidate, r.claim.Jobs)
				r.message, r.err = composer.Renderer.RenderOver(r.message, mail)
				close(r.done)
			}
		}()
	}
	return func() { close(p.renderings) }
}

// render starts on a lane's message, in the memory of its last.
func (p *pass) render(l *lane, claim *Claim) {
	l.rendering = &rendering{claim: claim, began: time.Now(), done: make(chan struct{}), message: l.buffer}
	l.buffer = nil
	p.renderings <- l.rendering
}

func (p *pass) composerOf(arm scout.Arm) *Composer {
	if arm == scout.Treatment {
		return p.treatment
	}
	return p.opts.Composer
}

// serves reports whether the message is the one that a claim asks for, and recent enough for its Date header.
func (r *rendering) serves(claim *Claim) bool {
	sameJob := func(a, b *scout.JobVersion) bool {
		return a.Num == b.Num && a.Revision == b.Revision && a.CompanyName == b.CompanyName
	}
	return r != nil && time.Since(r.began) < time.Second &&
		r.claim.Candidate == claim.Candidate && r.claim.Catalogue == claim.Catalogue && r.claim.Arm == claim.Arm &&
		slices.EqualFunc(r.claim.Jobs, claim.Jobs, sameJob)
}
