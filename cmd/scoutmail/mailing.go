package main

import (
	"cmp"
	"fmt"
	"os"

	"scoutmail/activities"
	"scoutmail/internal/clicks"
	"scoutmail/internal/delivery"
	"scoutmail/internal/digest"
	"scoutmail/internal/optout"
	"scoutmail/internal/relay"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// mailing returns a worker's mail activities. A worker whose settings allow no mail still matches.
func (a *app) mailing(db *store.Store, checkpointer activities.Checkpointer) *activities.Mailing {
	m := &activities.Mailing{Slots: &delivery.Slots{
		Planner: a.planner(db), Calendar: a.settings.Calendar(), Validity: a.settings.Mail.SlotValidity,
		RematchWait: a.settings.Allocation.RematchWait,
	}}
	m.Sources, m.Checkpointer = a.sources(db), checkpointer
	var err error
	if m.Sender, err = a.sender(db); err != nil {
		m.Unfit = fmt.Errorf("the worker's settings allow no mail: %w", err)
		a.log.Warn("this worker will refuse to send mail", "error", err)
	}
	return m
}

func (a *app) planner(db *store.Store) delivery.Planner {
	return delivery.Planner{
		Store: db, JobsPerMail: a.settings.Mail.JobsPerMail, HoldFactor: a.settings.Mail.HoldFactor,
		MinScore: a.settings.Allocation.MinScore(), SpreadExposure: a.settings.Allocation.SpreadExposure,
		Pacing: a.settings.Allocation.Pacing, MinFit: a.settings.Allocation.MinFit(),
	}
}

func (a *app) sender(db *store.Store) (*delivery.Sender, error) {
	m, url := &a.settings.Mail, a.settings.Services.SMTPURL
	composer, err := a.composer()
	if err != nil {
		return nil, err
	}
	// Only mail that is sent gets these links, so an operator's click in a preview never counts as a candidate's.
	if m.TrackClicks {
		links, err := a.links()
		if err != nil {
			return nil, err
		}
		composer.JobLinks = clicks.Links{Sealer: links}
	}
	smtp, err := a.relay()
	if err != nil {
		return nil, err
	}
	return delivery.NewSender(db, delivery.Options{
		Relay: smtp, TestRelay: url == m.TestRelay, Composer: composer, Calendar: a.settings.Calendar(), Log: a.log,
		Connections: m.Connections, DomainConnections: m.DomainConnections,
		SendRate: m.SendRate, RetryDelay: m.RetryDelay,
		DomainRates: a.settings.Sending.DomainRates, Reputation: a.settings.Sending.Reputation,
	}), nil
}

func (a *app) relay() (_ *relay.Relay, err error) {
	m := &a.settings.Mail
	if err := a.settings.Require("smtp-url"); err != nil {
		return nil, err
	}
	options := relay.Options{
		HelloName:   m.SMTPHelloName,
		DialTimeout: m.SMTPTimeout, CommandTimeout: m.SMTPTimeout, ReplyTimeout: 4 * m.SMTPTimeout,
	}
	if options.RootCAs, err = readIfSet(m.SMTPCAFile, "the relay's CA file"); err != nil {
		return nil, err
	}
	return relay.New(a.settings.Services.SMTPURL, options)
}

func (a *app) composer() (*delivery.Composer, error) {
	m, sending := &a.settings.Mail, &a.settings.Sending
	if err := m.CheckSender(); err != nil {
		return nil, err
	}
	options := digest.Options{
		Currency: a.settings.Currency,
		Sender: digest.Sender{
			Name: m.SenderName, Email: m.SenderEmail, PostalAddress: m.SenderPostalAddress, Contact: m.SenderContact,
		},
		JobLink: m.JobLink,
		Headers: digest.Headers{ReplyTo: sending.ReplyTo, FeedbackID: sending.FeedbackID, Extra: sending.ExtraHeaders},
	}
	templates, err := a.settings.Templates(digest.ReadTemplates)
	if err != nil {
		return nil, err
	}
	key, err := readIfSet(m.DKIMKeyFile, "the DKIM key")
	if err != nil {
		return nil, err
	}
	if m.DKIMKeyFile+m.DKIMSelector+m.DKIMDomain != "" {
		domain := cmp.Or(m.DKIMDomain, scout.Domain(m.SenderEmail))
		options.DKIM = digest.DKIM{Domain: domain, Selector: m.DKIMSelector, Key: key}
	}
	renderer, err := digest.New(options)
	if err == nil && len(templates) > 0 {
		renderer, err = renderer.WithTemplates(templates)
	}
	if err != nil {
		return nil, err
	}
	links, err := a.links()
	if err != nil {
		return nil, err
	}
	return &delivery.Composer{
		Renderer: renderer, Links: links, Zone: a.settings.Zone, BounceAddress: m.BounceAddress,
	}, nil
}

func readIfSet(path, what string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", what, err)
	}
	return data, nil
}

func (a *app) links() (*optout.Links, error) {
	if err := a.settings.CheckLinks(); err != nil {
		return nil, err
	}
	return optout.NewLinks(a.settings.Mail.PublicURL, a.settings.Mail.Secret, a.settings.Serve.OldSecrets...)
}
