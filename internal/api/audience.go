package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"scoutmail/internal/explain"
	"scoutmail/internal/keyword"
	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// maxDraftBytes bounds a draft job, and keywords with their text.
const maxDraftBytes = 1 << 20

type audienceRequest struct{ RawBody []byte }

type keywordsRequest struct{ Body KeywordTrial }

// KeywordTrial is keywords, and a text to look for them in.
type KeywordTrial struct {
	Keywords string `json:"keywords" doc:"As in a job's scout_keywords."`
	Text     string `json:"text" maxLength:"100000" doc:"A resume, or any other text."`
}

func (a *API) addAudience() {
	op := add(a, scout.Viewer, huma.Operation{
		OperationID: "audience", Method: http.MethodPost, Path: "/audience", MaxBodyBytes: maxDraftBytes,
		Summary: "Count whom a draft job would reach",
		Description: "Among the latest run's candidates. Nothing is stored. If the id is a stored job's, absent " +
			"fields keep their stored values. Show a recruiter only for_recruiter.",
		Errors: []int{http.StatusConflict},
	}, a.audience)
	takesRawJSON(op, recordSchema())
	add(a, scout.Viewer, huma.Operation{
		OperationID: "explain-keywords", Method: http.MethodPost, Path: "/keywords", MaxBodyBytes: maxDraftBytes,
		Summary:     "Say why keywords do or do not find a text",
		Description: "As `scoutmail keywords` does. It reads no record.",
		Errors:      []int{http.StatusUnsupportedMediaType},
	}, a.explainKeywords)
}

func (a *API) audience(ctx context.Context, in *audienceRequest) (*explain.Audience, error) {
	run, err := a.currentRun(ctx)
	if err != nil {
		return nil, err
	}
	audience, err := a.Explainer.Audience(ctx, run, in.RawBody)
	if fault, found := errors.AsType[explain.DraftError](err); found {
		return nil, invalid(strings.TrimSuffix("body."+fault.Field, "."), fault.Error())
	}
	return audience, err
}

func (a *API) explainKeywords(_ context.Context, in *keywordsRequest) (*keyword.Explanation, error) {
	keywords, err := match.KeywordsUnder(&a.Matching, in.Body.Keywords)
	if err != nil {
		return nil, invalid("body.keywords", err.Error())
	}
	return keyword.Explain(keywords, []string{in.Body.Text}), nil
}
