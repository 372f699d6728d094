package delivery

import (
	"context"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/relay"
	"scoutmail/internal/store/ledger"
)

// prober asks the relay whether it would take mail for addresses, and sends none.
type prober struct {
	relay *relay.Relay
	from  string
	conn  *relay.Conn
	// Once either is set, the prober asks nothing more. A fault needs an operator, and trouble may pass.
	fault   reason.Reason
	trouble string
}

// askAll asks no more than judgeBounces needs, so that a broken relay gets few questions.
func (p *prober) askAll(ctx context.Context, e *ledger.BounceEvidence) answers {
	said := answers{others: p.askOthers(ctx, &e.All), domains: map[string]answer{}}
	if said.others != acceptsSome {
		return said
	}
	if said.suspects = p.ask(ctx, e.All.Suspects[0].Address); said.suspects != refusesAll {
		return said
	}
	for name, domain := range e.Domains {
		said.domains[name] = p.askOthers(ctx, domain)
	}
	return said
}

func (p *prober) askOthers(ctx context.Context, group *ledger.MailGroup) answer {
	return p.ask(ctx, slices.Concat(group.Accepted.Addresses, group.Untried.Addresses)...)
}

// ask stops at the first address that is accepted.
func (p *prober) ask(ctx context.Context, addresses ...string) answer {
	said := unclear
	for _, address := range addresses {
		if p.fault.Given() || p.trouble != "" {
			break
		}
		switch result := p.probe(ctx, address); {
		case result.Outcome == relay.Accepted:
			return acceptsSome
		case result.MailboxDead, result.NoRoute:
			said = refusesAll
		case result.Outcome == relay.SenderFault && !result.Ambiguous:
			p.fault = reason.Reason{Code: reason.RelayRefusesMail, Text: result.Reason}
		case result.Outcome == relay.Deferred && (result.Throttled || result.Code == 0):
			p.trouble = result.Reason
		}
	}
	return said
}

func (p *prober) probe(ctx context.Context, address string) relay.Result {
	if p.conn == nil || !p.conn.Usable() {
		var err error
		if p.conn, err = p.relay.Dial(ctx); err != nil {
			return relay.DialResult(err)
		}
	}
	return p.conn.Probe(ctx, p.from, address)
}

func (p *prober) close() {
	if p.conn != nil {
		p.conn.Close()
	}
}
