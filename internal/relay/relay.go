// Package relay is all of SMTP: it hands rendered mail to the platform's relay, and says precisely
// what became of each one.
package relay

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"scoutmail/internal/scout"
)

// Options tune a Relay. The zero value is ready to use.
type Options struct {
	// RootCAs holds PEM certificates to trust besides the system's.
	RootCAs []byte
	// HelloName is given in EHLO. The default is this host's name.
	HelloName string
	// DialTimeout covers connecting, the greeting, TLS and AUTH together. The default is 30 seconds.
	DialTimeout time.Duration
	// CommandTimeout covers each command, and writing the body. The default is 30 seconds.
	CommandTimeout time.Duration
	// ReplyTimeout covers the reply to the final dot. Giving up there makes a mail Unknown,
	// so the default is longer: 2 minutes.
	ReplyTimeout time.Duration
}

type security int

const (
	startTLS security = iota
	startTLSIfOffered
	implicitTLS
	plainText
)

// Relay is the address, security and login of an SMTP relay. It is safe for concurrent use.
type Relay struct {
	scheme, addr   string
	user, password string
	security       security
	tls            *tls.Config
	opts           Options
	// acceptedAt is the Unix time at which it last accepted a mail.
	acceptedAt atomic.Int64
}

// New reads a relay's URL without connecting. smtp:// requires STARTTLS except to loopback,
// smtps:// is implicit TLS, and smtp+insecure:// is plain text. Errors never repeat the password.
func New(rawURL string, opts Options) (*Relay, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, errors.New("the SMTP URL must look like smtp://user:password@host:587, " +
			"with any / ? # or % in the user or password percent-encoded")
	}
	r := &Relay{scheme: u.Scheme, user: u.User.Username(), opts: opts.withDefaults()}
	r.password, _ = u.User.Password()
	host, port := u.Hostname(), ""
	switch u.Scheme {
	case "smtp":
		r.security, port = startTLS, "587"
		if strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
			r.security, port = startTLSIfOffered, "25"
		}
	case "smtps":
		r.security, port = implicitTLS, "465"
	case "smtp+insecure":
		r.security, port = plainText, "25"
	default:
		return nil, errors.New("the SMTP URL must start with smtp://, smtps:// or smtp+insecure://")
	}
	port = cmp.Or(u.Port(), port)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, errors.New("the SMTP URL's port must be from 1 to 65535")
	}
	r.addr = net.JoinHostPort(host, port)

	switch {
	case u.User != nil && r.security == plainText:
		return nil, errors.New("smtp+insecure:// would send the password in plain text; use smtp:// or smtps://")
	case u.User != nil && (r.user == "" || r.password == ""):
		return nil, errors.New("the SMTP URL needs both a user and a password, or neither")
	case !scout.IsHostName(r.opts.HelloName):
		return nil, fmt.Errorf("the EHLO name %q is not a host name", r.opts.HelloName)
	}
	r.tls, err = tlsConfig(host, opts.RootCAs)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (o Options) withDefaults() Options {
	if o.HelloName == "" {
		o.HelloName = "localhost"
		if name, err := os.Hostname(); err == nil && scout.IsHostName(name) {
			o.HelloName = name
		}
	}
	o.DialTimeout = cmp.Or(o.DialTimeout, 30*time.Second)
	o.CommandTimeout = cmp.Or(o.CommandTimeout, 30*time.Second)
	o.ReplyTimeout = cmp.Or(o.ReplyTimeout, 2*time.Minute)
	return o
}

func tlsConfig(host string, extraRoots []byte) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if len(extraRoots) == 0 {
		return config, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("load the system's root certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(extraRoots) {
		return nil, errors.New("the relay's CA file holds no PEM certificate")
	}
	config.RootCAs = roots
	return config, nil
}

// String returns the relay's URL without the password.
func (r *Relay) String() string {
	u := url.URL{Scheme: r.scheme, Host: r.addr}
	if r.user != "" {
		u.User = url.User(r.user)
	}
	return u.String()
}
