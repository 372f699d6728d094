package delivery

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// A relay with a broken routing table calls live mailboxes dead. So such a reply only makes its mail a suspect, and
// the relay is then asked about other addresses. A second refusal suppresses only if the relay accepted one of those.

const (
	// bouncesInARow is how many dead mailboxes end a pass early, so that the relay is checked.
	bouncesInARow = 20
	// tooManyUnexplained is how many refusals pause a slot when nothing shows that the relay works.
	tooManyUnexplained = 3

	// Domains that accept nobody are a routing fault, and not dead, once they have this much of a slot's mail.
	fewestRefusedMails = 5
	newDomainShare     = 0.25
	workingDomainShare = 0.02
	allDomainsShare    = 0.5
)

// answer is what the relay said when it was asked about some addresses.
type answer int

const (
	// unclear means that there was no address to ask about, or no reply that tells.
	unclear answer = iota
	acceptsSome
	refusesAll
)

// answers are the relay's, about a slot's suspects and the addresses that were drawn for comparison.
type answers struct {
	suspects, others answer
	domains          map[string]answer
}

// bounceVerdict is either a fault of the relay, or how far to believe it about each suspect.
type bounceVerdict struct {
	fault              reason.Reason
	credible, unproven []scout.CandidateNum
}

// checkBounces settles what becomes of a slot's suspects. trouble says why the relay could not be asked.
func (s *Sender) checkBounces(ctx context.Context, key scout.SlotKey, urgent bool) (trouble string, err error) {
	slot, err := s.store.Ledger.Slot(ctx, key)
	if err != nil || !slot.MaySend() {
		return "", err
	}
	// Other workers' results are evidence too, so the last to finish checks.
	if inFlight, err := s.store.Ledger.HasMailInFlight(ctx, slot); err != nil || inFlight && !urgent {
		return "", err
	}
	evidence, err := s.store.Ledger.BounceEvidence(ctx, slot)
	if err != nil || len(evidence.All.Suspects) == 0 {
		return "", err
	}
	probe := &prober{relay: s.opts.Relay, from: s.opts.Composer.ReturnAddress(slot, 0)}
	defer probe.close()
	said := probe.askAll(ctx, evidence)
	switch {
	case probe.fault.Given():
		return "", s.pauseSlot(ctx, key, probe.fault)
	case probe.trouble != "":
		return probe.trouble, nil
	}
	verdict := judgeBounces(evidence, said)
	if verdict.fault.Given() {
		return "", s.pauseSlot(ctx, key, verdict.fault)
	}
	if err := s.store.Ledger.RetrySuspects(ctx, key, verdict.credible, scout.BounceCredible); err != nil {
		return "", err
	}
	return "", s.store.Ledger.RetrySuspects(ctx, key, verdict.unproven, scout.BounceUnproven)
}

func judgeBounces(e *ledger.BounceEvidence, said answers) bounceVerdict {
	all := &e.All
	unexplained := len(all.Suspects) + len(all.Untried.Addresses)
	if said.others == refusesAll && (len(all.Accepted.Addresses) > 0 || unexplained >= tooManyUnexplained) {
		return relayFault(all)
	}
	if said.others != acceptsSome || said.suspects != refusesAll {
		return judgeByOrder(e)
	}
	var (
		verdict bounceVerdict
		refused int
	)
	exceeds := func(mails int, share float64) bool {
		return mails >= fewestRefusedMails && float64(mails) > share*float64(all.Mails)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Domains)) {
		domain := e.Domains[name]
		works := said.domains[name] == acceptsSome
		if !works {
			refused += domain.Mails
		}
		switch {
		case works:
			verdict.credible = appendCandidates(verdict.credible, domain.Suspects...)
		case exceeds(domain.Mails, newDomainShare), domain.Worked && exceeds(domain.Mails, workingDomainShare):
			reply := domain.Suspects[0].Reason.Text
			return bounceVerdict{fault: reason.Reason{Code: reason.RelayCallsDomainDead, Name: name, Text: reply}}
		case len(domain.Accepted.Addresses) > 0, domain.Worked && len(domain.Suspects) > 1:
			// Several mailboxes that worked have gone at once, which may be a routing fault too small to pause for.
			verdict.unproven = appendCandidates(verdict.unproven, domain.Suspects...)
		default:
			verdict.credible = appendCandidates(verdict.credible, domain.Suspects...)
		}
	}
	if exceeds(refused, allDomainsShare) {
		return relayFault(all)
	}
	return verdict
}

// judgeByOrder serves when asking the relay tells nothing, as when it refuses only after the whole message.
// A refusal is then credible if some mail was accepted after it.
func judgeByOrder(e *ledger.BounceEvidence) (verdict bounceVerdict) {
	for _, suspect := range e.All.Suspects {
		if suspect.At.Before(e.LastSent) {
			verdict.credible = appendCandidates(verdict.credible, suspect)
		} else {
			verdict.unproven = appendCandidates(verdict.unproven, suspect)
		}
	}
	if len(verdict.unproven) >= tooManyUnexplained {
		return relayFault(&e.All)
	}
	return verdict
}

func relayFault(all *ledger.MailGroup) bounceVerdict {
	return bounceVerdict{fault: reason.Reason{Code: reason.RelayCallsAllDead, Text: all.Suspects[0].Reason.Text}}
}

func appendCandidates(candidates []scout.CandidateNum, suspects ...ledger.Suspect) []scout.CandidateNum {
	for _, suspect := range suspects {
		candidates = append(candidates, suspect.Candidate)
	}
	return candidates
}
