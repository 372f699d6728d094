package delivery

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"scoutmail/internal/scout"
)

// rendering is the making of one message. It may begin before the mail is claimed, so that the processors work while
// the claim waits for the disk. Its message is sent only if the claim turns out as it expected.
type rendering struct {
	claim *Claim
	began time.Time
	// message waits until it is made, and makes it if nobody has begun to.
	message func() ([]byte, error)
	made    atomic.Bool
}

// startRenderers leaves one thread to the claims, which all lanes wait for. If rendering falls behind, as it does
// with signatures, the lanes do the rest themselves.
func (p *pass) startRenderers() (stop func()) {
	p.renderings = make(chan *rendering, 2*len(p.lanes))
	for range max(runtime.GOMAXPROCS(0)-1, 1) {
		go func() {
			for r := range p.renderings {
				_, _ = r.message() // The lane gets the result.
			}
		}()
	}
	return func() { close(p.renderings) }
}

// render starts on a lane's message, in the memory of its last.
func (p *pass) render(l *lane, claim *Claim) {
	composer, buffer := p.composerOf(claim.Arm), l.buffer
	l.buffer = nil
	r := &rendering{claim: claim, began: time.Now()}
	r.message = sync.OnceValues(func() ([]byte, error) {
		defer r.made.Store(true)
		mail := composer.Compose(p.slot, claim.Catalogue, claim.Candidate, claim.Jobs)
		return composer.Renderer.RenderOver(buffer, mail)
	})
	l.rendering = r
	select {
	case p.renderings <- r:
	default:
	}
}

// isRendering reports a lane that has a claim, and waits for a processor and not for the relay.
func (l *lane) isRendering() bool { return l.claim != nil && !l.rendering.made.Load() }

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
