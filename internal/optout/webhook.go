package optout

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"scoutmail/internal/bounce"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
)

const (
	hooksPath     = "/hooks/"
	webhookPath   = hooksPath + "bounces"
	maxEventBytes = 16 << 10
)

// event is a report in the webhook's JSON form.
type event struct {
	Type      string `json:"type"`
	Email     string `json:"email"`
	MessageID string `json:"message_id"`
}

var eventKinds = map[string]bounce.Report{
	"hard_bounce": {Kind: scout.HardBounce, Cause: bounce.NoSuchMailbox},
	"soft_bounce": {Kind: scout.SoftBounce, Cause: bounce.Unclear},
	"complaint":   {Kind: scout.Complained},
}

type webhookReply struct {
	Results []Verdict `json:"results,omitempty"`
	Error   string    `json:"error,omitempty"`
}

// intake takes in the body of an authentic request to a webhook.
type intake func(ctx context.Context, r *http.Request, body []byte) ([]Verdict, error)

// refusedError is the fault of a request that must not be sent again.
type refusedError struct {
	status int
	error
}

var errTooLarge = refusedError{
	http.StatusRequestEntityTooLarge,
	fmt.Errorf("the limit is %d MiB, and %d KiB for JSON at %s", bounce.MaxBytes>>20, maxEventBytes>>10, webhookPath),
}

func (s *Site) registerWebhooks(mux *http.ServeMux, prefix string) {
	mux.HandleFunc("POST "+prefix+webhookPath, s.webhook(s.takeReport))
	for _, provider := range bounce.Providers {
		mux.HandleFunc("POST "+prefix+hooksPath+provider.Name, s.webhook(s.takeEvents(provider)))
	}
}

func (s *Site) webhook(take intake) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		verdicts, err := s.receive(w, r, take)
		status, reply := http.StatusOK, webhookReply{Results: verdicts}
		if refusal, refused := errors.AsType[refusedError](err); refused {
			status, reply = refusal.status, webhookReply{Error: refusal.Error()}
		} else if err != nil {
			s.Log.Error("a report could not be recorded", "error", err)
			w.Header().Set("Retry-After", retryAfter)
			status = http.StatusServiceUnavailable
			reply = webhookReply{Error: "the report could not be recorded; send it again"}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // an error means that the caller has gone
	}
}

func (s *Site) receive(w http.ResponseWriter, r *http.Request, take intake) ([]Verdict, error) {
	if !s.authentic(r) {
		// SNS sends its password only after this challenge.
		w.Header().Set("WWW-Authenticate", `Basic realm="scoutmail"`)
		const problem = "give the webhook's token as a bearer token, or as the password of basic authentication"
		return nil, refusedError{http.StatusUnauthorized, errors.New(problem)}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bounce.MaxBytes))
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, err
	}
	// A provider that hangs up without waiting has still reported.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), workLimit)
	defer cancel()
	return take(ctx, r, body)
}

// authentic also takes basic authentication, which is all that some mail providers can send.
func (s *Site) authentic(r *http.Request) bool {
	_, given, basic := r.BasicAuth()
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !basic && strings.EqualFold(scheme, "Bearer") {
		given = token
	}
	// Digests have one length, so the comparison gives away nothing of the token's.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(s.WebhookToken))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// takeReport takes in a whole message, or one event in our own JSON.
func (s *Site) takeReport(ctx context.Context, r *http.Request, body []byte) ([]Verdict, error) {
	reports := Reports{Store: s.Store, Links: s.Links, Source: consent.FromWebhook}
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "message/rfc822":
		report, unreadable := bounce.ParseMessage(body)
		if unreadable != nil {
			if err := reports.Keep(ctx, unreadable.Error(), body); err != nil {
				return nil, err
			}
			return nil, refusedError{http.StatusBadRequest, unreadable}
		}
		verdict, err := reports.TakeMessage(ctx, report, body)
		return []Verdict{verdict}, err
	case "application/json":
		if len(body) > maxEventBytes {
			return nil, errTooLarge
		}
		report, err := readEvent(body)
		if err != nil {
			return nil, refusedError{http.StatusBadRequest, err}
		}
		reports.Vouched = true
		return reports.Take(ctx, []bounce.Report{report})
	}
	const problem = "Content-Type must be message/rfc822 for a whole message, or application/json"
	return nil, refusedError{http.StatusBadRequest, errors.New(problem)}
}

func readEvent(body []byte) (report bounce.Report, err error) {
	var e event
	if err := json.Unmarshal(body, &e); err != nil {
		return report, errors.New("the body must be one JSON object with the strings type, and email or message_id")
	}
	report = eventKinds[e.Type]
	report.Clues = bounce.CluesIn("Message-ID: " + e.MessageID)
	switch {
	case report.Kind == "":
		return report, errors.New("type must be hard_bounce, soft_bounce or complaint")
	case strings.TrimSpace(e.Email) != "":
		email, err := scout.ParseEmail(e.Email)
		if err != nil {
			return report, fmt.Errorf("email: %w", err)
		}
		report.Recipient = scout.Address(email)
	case strings.Trim(e.MessageID, "<> ") == "":
		return report, errors.New("give email, message_id or both")
	}
	return report, nil
}
