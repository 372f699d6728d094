// Package solr is all of scoutmail's use of Solr: one document per candidate, and the question "who has this term?".
// Solr has no snapshots, so each answer comes with a fingerprint of the index that gave it, and is refused unless that
// is the index the caller expects.
package solr

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"sync/atomic"
	"time"
)

// Config says where the index lives.
type Config struct {
	URLs       []string    // nodes of one cluster, each ending in /solr; user:password means basic auth
	Collection string      // "scoutmail" if empty
	Shards     int         // of a new collection; 1 if zero
	Replicas   int         // of each shard of a new collection; 1 if zero
	TLS        *tls.Config // nil trusts the system's roots
}

// Client talks to the collection that has this release's analysis. Call Ping or Migrate before changing or listing
// documents. It is safe for concurrent use.
type Client struct {
	// collection is the configured name, and inUse the current collection's once it has been looked up.
	collection       string
	inUse            atomic.Pointer[string]
	shards, replicas int
	nodes            *balancer
	http             *http.Client
}

// How long one node gets for one request before the next is tried.
const (
	dialTimeout  = 5 * time.Second
	queryTimeout = time.Minute
	bulkTimeout  = 5 * time.Minute
)

var collectionName = regexp.MustCompile(`^\w[\w.-]*$`)

// New checks the configuration. It does not connect.
func New(config Config) (*Client, error) {
	collection := cmp.Or(config.Collection, "scoutmail")
	if !collectionName.MatchString(collection) {
		return nil, fmt.Errorf("solr: collection name %q may hold only letters, digits, '_', '.' and '-'", collection)
	}
	if config.Shards < 0 || config.Replicas < 0 {
		return nil, errors.New("solr: the numbers of shards and replicas cannot be negative")
	}
	nodes, err := newBalancer(config.URLs)
	if err != nil {
		return nil, err
	}
	return &Client{
		collection: collection,
		shards:     max(config.Shards, 1),
		replicas:   max(config.Replicas, 1),
		nodes:      nodes,
		http: &http.Client{Transport: traced(&http.Transport{
			DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig:     config.TLS,
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     30 * time.Second,
			DisableCompression:  true, // gzip would cost Solr more than the search does
		})},
	}, nil
}

// Close drops the idle connections.
func (c *Client) Close() {
	c.http.CloseIdleConnections()
}

// request is safe to repeat, on any node.
type request struct {
	path        string
	params      url.Values
	body        []byte
	contentType string // JSON if empty
	private     bool   // the body holds resume text, which Solr's error messages may quote
	timeout     time.Duration
	read        func(io.Reader) error // may be called once per node
}

// statusError is Solr's own refusal of a request.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s", e.status, http.StatusText(e.status))
	if e.message == "" {
		return text
	}
	return fmt.Sprintf("%s: %.500s", text, e.message)
}

func isBadRequest(err error) bool { return hasStatus(err, http.StatusBadRequest) }

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.status == status
}

// do tries one node after another until one gives a whole answer.
func (c *Client) do(ctx context.Context, req request) error {
	var failures []error
	for n := range c.nodes.inTurn() {
		err := c.send(ctx, n, req)
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("solr: %w", ctx.Err())
		}
		c.nodes.report(n, err == nil || isBadRequest(err) || errors.Is(err, ErrStale))
		if err == nil {
			return nil
		}
		failures = append(failures, fmt.Errorf("solr at %s: %w", n.url, err))
	}
	return errors.Join(failures...)
}

func (c *Client) send(ctx context.Context, n *node, req request) error {
	ctx, cancel := context.WithTimeout(ctx, req.timeout)
	defer cancel()
	address := n.url + req.path + "?wt=json&indent=false&expandMacros=false&" + req.params.Encode()
	method := http.MethodGet
	if req.body != nil {
		method = http.MethodPost
	}
	out, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(req.body))
	if err != nil {
		return err
	}
	if req.body != nil {
		out.Header.Set("Content-Type", cmp.Or(req.contentType, "application/json"))
	}
	if n.user != nil {
		password, _ := n.user.Password()
		out.SetBasicAuth(n.user.Username(), password)
	}
	response, err := c.http.Do(out)
	if err != nil {
		return errors.Unwrap(err) // the wrapper only repeats the address
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		return req.read(response.Body)
	}
	refusal := &statusError{status: response.StatusCode}
	var reply envelope
	if !req.private && json.NewDecoder(response.Body).Decode(&reply) == nil {
		refusal.message = reply.Error.Msg
	}
	return refusal
}

// envelope is what Solr puts around a reply. An error may be reported there under HTTP 200.
type envelope struct {
	Header *struct {
		Status  int             `json:"status"`
		Partial json.RawMessage `json:"partialResults"` // true, or "omitted"
	} `json:"responseHeader"`
	Error struct {
		Msg string `json:"msg"`
	} `json:"error"`
}

func (e *envelope) check() error {
	switch {
	case e.Header == nil:
		return errors.New("the reply is not Solr's: it has no header")
	case e.Header.Status != 0 || e.Error.Msg != "":
		return fmt.Errorf("the reply reports an error (status %d)", e.Header.Status)
	case e.Header.Partial != nil && string(e.Header.Partial) != "false":
		return errors.New("the reply holds partial results")
	default:
		return nil
	}
}

// decode reads a whole reply into a struct that can check itself for errors.
func decode(body io.Reader, reply interface{ check() error }) error {
	data, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(data, reply)
	}
	if err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	return reply.check()
}

func acknowledged(body io.Reader) error {
	return decode(body, &envelope{})
}
