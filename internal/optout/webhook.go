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

	"scoutmail/internal/relay"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
)

const (
	webhookPath   = "/hooks/bounces"
	maxEventBytes = 16 << 10
)

// event is a report in the webhook's JSON form.
type event struct {
	Type      string `json:"type"`
	Email     string `json:"email"`
	MessageID string `json:"message_id"`
}

var eventKinds = map[string]relay.ReportKind{
	"hard_bounce": relay.HardBounce,
	"soft_bounce": relay.SoftBounce,
	"complaint":   relay.Complaint,
}

type webhookReply struct {
	Results []Verdict `json:"results,omitempty"`
	Error   string    `json:"error,omitempty"`
}

func (s *Site) serveWebhook(w http.ResponseWriter, r *http.Request) {
	status, reply := s.takeReport(w, r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // an error means that the caller has gone
}

func (s *Site) takeReport(w http.ResponseWriter, r *http.Request) (int, webhookReply) {
	if !s.authentic(r) {
		w.Header().Set("WWW-Authenticate", `Basic realm="scoutmail"`)
		const problem = "give the webhook's token as a bearer token, or as the password of basic authentication"
		return http.StatusUnauthorized, webhookReply{Error: problem}
	}
	n, err := readNews(w, r)
	if _, long := errors.AsType[*http.MaxBytesError](err); long || errors.Is(err, relay.ErrReportTooLarge) {
		problem := fmt.Sprintf("the limit is %d KiB for JSON and %d MiB for a message",
			maxEventBytes>>10, relay.MaxReportBytes>>20)
		return http.StatusRequestEntityTooLarge, webhookReply{Error: problem}
	}
	if err != nil {
		return http.StatusBadRequest, webhookReply{Error: err.Error()}
	}
	ctx, cancel := context.WithTimeout(r.Context(), workLimit)
	defer cancel()
	verdict, err := Reports{s.Store, s.Links}.take(ctx, n, consent.FromWebhook)
	if err != nil {
		s.Log.Error("a report could not be recorded", "error", err)
		w.Header().Set("Retry-After", retryAfter)
		return http.StatusServiceUnavailable, webhookReply{Error: "the report could not be recorded; send it again"}
	}
	return http.StatusOK, webhookReply{Results: []Verdict{verdict}}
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

func readNews(w http.ResponseWriter, r *http.Request) (news, error) {
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "message/rfc822":
		report, err := relay.ParseReport(r.Body)
		return news{Report: report}, err
	case "application/json":
		return readEvent(http.MaxBytesReader(w, r.Body, maxEventBytes))
	}
	return news{}, errors.New("Content-Type must be message/rfc822 for a whole message, or application/json")
}

func readEvent(body io.Reader) (news, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return news{}, err
	}
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return news{}, errors.New("the body must be one JSON object with the strings type, and email or message_id")
	}
	n := news{Report: relay.Report{Kind: eventKinds[e.Type], MessageID: strings.Trim(e.MessageID, "<> ")}}
	switch {
	case n.Kind == "":
		return news{}, errors.New("type must be hard_bounce, soft_bounce or complaint")
	case strings.TrimSpace(e.Email) != "":
		email, err := scout.ParseEmail(e.Email)
		if err != nil {
			return news{}, fmt.Errorf("email: %w", err)
		}
		n.address = scout.Address(email)
	case n.MessageID == "":
		return news{}, errors.New("give email, message_id or both")
	}
	return n, nil
}
