package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"scoutmail/internal/delivery"
	"scoutmail/internal/digest"
	"scoutmail/internal/optout"
	"scoutmail/internal/relay"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

var bareMails = flag.Int("bare-mails", 20_000,
	"mails that the bare loop is timed on, before the slot and again after it")

// timeSlot times a whole signed slot, planning included, beside a loop that only renders, signs and sends
// the same mails.
func (s *site) timeSlot(b *testing.B, sink *relaytest.Server) {
	if _, err := s.store.Runs.CurrentRun(b.Context()); err != nil {
		s.timeMatch("match")
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(b, err)
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	bare := s.bareLoop(keyPEM)

	s.settle()
	before := bare()
	// An earlier part may have changed the input, and a second match is no part of a slot's time.
	s.env = append(slices.Clone(s.env), "SCOUTMAIL_REMATCH_WAIT=0", "SCOUTMAIL_PACING=off", "SCOUTMAIL_MIN_FIT=0")
	worker := s.worker("--dkim-selector", "bench", "--dkim-key-file", s.write("dkim.pem", string(keyPEM)))
	worker.awaitStderr(b, "the worker is ready", "Started Worker")
	began := time.Now()
	mail := s.start("mail", "--slot", "morning")
	eventually(b, "the first mail arrives", func() bool { return sink.Total() > 0 })
	b.ReportMetric(time.Since(began).Seconds(), "planning-s")
	mail.exits(0)
	took, peak := time.Since(began), worker.peakMiB()
	worker.signal(syscall.SIGTERM)
	worker.exits(0)
	s.settle()
	after := bare()

	mails := sink.Total()
	if tally := s.latestSlot().Tally; tally.Sent != mails || tally.Sent != tally.Planned {
		b.Fatalf("the sink has %d mails, and the ledger says %s", mails, tally)
	}
	wantNoSecondCopy(b, sink)
	cpu := worker.cmd.ProcessState.UserTime() + worker.cmd.ProcessState.SystemTime()
	rate := float64(mails) / took.Seconds()
	b.Logf("%d mails in %.1f s, with %.1f s of CPU in the worker; the bare loop made %.0f and %.0f a second",
		mails, took.Seconds(), cpu.Seconds(), before, after)
	b.ReportMetric(rate, "mails/s")
	b.ReportMetric(100*rate/((before+after)/2), "%-of-bare")
	b.ReportMetric(peak, "worker-MiB")
}

type loadedMail struct {
	candidate *scout.CandidateVersion
	jobs      []*scout.JobVersion
}

// plannedMails returns the first mails that a slot would send now.
func (s *site) plannedMails(limit int) (mails []loadedMail) {
	ctx := s.t.Context()
	run := s.currentRun()
	plan, err := (&delivery.Planner{Store: s.store, JobsPerMail: 3}).Plan(ctx, run, run.Date)
	must(s.t, err)
	for _, planned := range plan.Mails[:min(limit, len(plan.Mails))] {
		mails = append(mails, loadMail(s, plan, planned))
	}
	return mails
}

func loadMail(s *site, plan *ledger.Plan, planned *scout.PlannedMail) (mail loadedMail) {
	var (
		nums []scout.JobNum
		err  error
	)
	for _, job := range planned.Jobs {
		nums = append(nums, job.Job)
	}
	mail.candidate, err = s.store.Records.Candidate(s.t.Context(), plan.Revision, planned.CandidateID)
	must(s.t, err)
	mail.jobs, err = s.store.Records.JobsAt(s.t.Context(), plan.Revision, nums)
	must(s.t, err)
	return mail
}

// bareLoop returns what sends mails from memory over 32 connections, and gives the mails a second.
func (s *site) bareLoop(keyPEM []byte) func() float64 {
	renderer, err := digest.New(digest.Options{
		Sender: digest.Sender{
			Name: "Sample Jobs", Email: "scout@jobs.example",
			PostalAddress: "1 Sample St", Contact: "help@jobs.example",
		},
		DKIM: digest.DKIM{Domain: "jobs.example", Selector: "bench", Key: keyPEM},
	})
	must(s.t, err)
	links, err := optout.NewLinks("https://jobs.example", rand.Text()+rand.Text())
	must(s.t, err)
	smtp, err := relay.New(relaytest.Start(s.t, relaytest.Options{CountOnly: true}).URL(), relay.Options{})
	must(s.t, err)
	composer, mails := delivery.Composer{Renderer: renderer, Links: links, Zone: time.UTC}, s.plannedMails(*bareMails)
	return func() float64 {
		var (
			next  atomic.Int64
			lanes errgroup.Group
		)
		ctx, began := s.t.Context(), time.Now()
		for range 32 {
			lanes.Go(func() error {
				conn, err := smtp.Dial(ctx)
				if err != nil {
					return err
				}
				defer conn.Close()
				for i := next.Add(1) - 1; i < int64(len(mails)); i = next.Add(1) - 1 {
					mail := composer.Compose(&scout.Slot{ID: 1}, scout.BuiltIn, mails[i].candidate, mails[i].jobs)
					message, err := renderer.Render(mail)
					if err != nil {
						return err
					}
					result := conn.Send(ctx, time.Time{}, "scout@jobs.example", mails[i].candidate.Email, message)
					if result.Outcome != relay.Accepted {
						return fmt.Errorf("the sink answered %+v", result)
					}
				}
				return nil
			})
		}
		must(s.t, lanes.Wait())
		return float64(len(mails)) / time.Since(began).Seconds()
	}
}
