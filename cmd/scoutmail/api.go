package main

import (
	"scoutmail/internal/api"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
)

// newAPI returns the API. The console shares its explainer, so that a run is in memory only once. A server with no
// Solr can do all but search for keywords that no run has seen.
func (a *app) newAPI(db *store.Store) (_ *api.API, err error) {
	var index *solr.Client
	if len(a.settings.Services.SolrURLs) > 0 {
		if index, err = a.openSolr(); err != nil {
			return nil, err
		}
	}
	return api.New(api.Options{
		Store: db, Explainer: a.explainer(db).WithDrafts(index, a.settings.Currency),
		Zone: a.settings.Zone, Currency: a.settings.Currency, Matching: a.settings.MatchSettings(),
		Rate: a.settings.Serve.APIRate, Log: a.log,
	}), nil
}
