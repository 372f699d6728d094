package importer

import (
	"context"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/imports"
)

// Feed is a configured source: a query on a platform's own database.
type Feed struct {
	Kind       Kind
	DSN, Query string
	Replace    bool
}

func (f Feed) name() string { return imports.PullPrefix + string(f.Kind) }

// Sources are the feeds that are pulled with no outside help.
type Sources struct {
	Store    *store.Store
	Feeds    []Feed
	Zone     *time.Location
	Currency scout.Currency
	// MaxAge is how old the data of a feed that cannot be read may be, for mail still to go out.
	MaxAge time.Duration
}

// Pull imports a feed, and records that unless it fails. Of the options, it reads Force, By and the callbacks.
func (s *Sources) Pull(ctx context.Context, feed Feed, options Options) (Summary, error) {
	began := time.Now()
	options.Zone, options.Currency = s.Zone, s.Currency
	options.Replace, options.Force = feed.Replace, options.Force && feed.Kind.guarded()
	summary, err := Run(ctx, s.Store, feed.Kind, Query(feed.name(), feed.DSN, feed.Query), options)
	if err != nil {
		return summary, err
	}
	return summary, s.Store.Imports.RecordPull(ctx, string(feed.Kind), began)
}

// Staleness says which feeds' data is too old to mail from. It quotes no DSN, query or error.
func (s *Sources) Staleness(ctx context.Context) (reason.Reason, error) {
	pulls, err := s.Store.Imports.Pulls(ctx)
	if err != nil {
		return reason.Reason{}, err
	}
	var stale []reason.Reason
	for _, feed := range s.Feeds {
		if at, pulled := pulls[string(feed.Kind)]; !pulled {
			stale = append(stale, reason.Reason{Code: reason.SourceNeverRead, Name: feed.name()})
		} else if time.Since(at) > s.MaxAge {
			last := at.In(s.Zone).Format("2006-01-02 15:04")
			stale = append(stale, reason.Reason{Code: reason.SourceStale, Name: feed.name(), From: last})
		}
	}
	if len(stale) == 0 {
		return reason.Reason{}, nil
	}
	refusals, err := s.Refusals(ctx)
	return reason.Of(reason.SourceUnread).Because(reason.Join(append(stale, refusals...)...)), err
}

// Refusals says why each feed that stands refused was refused. It gives counts, and no personal data.
func (s *Sources) Refusals(ctx context.Context) ([]reason.Reason, error) {
	names := make([]string, len(s.Feeds))
	for i, feed := range s.Feeds {
		names[i] = feed.name()
	}
	refused, err := s.Store.Imports.Refused(ctx, names)
	causes := make([]reason.Reason, len(refused))
	for i, entry := range refused {
		causes[i] = reason.Reason{Code: reason.SourceRefused, Name: entry.Source, Text: entry.Doubts}
	}
	return causes, err
}
