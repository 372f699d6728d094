package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

const minPasswordLength = 12

// Console holds the settings of the operators' pages, besides where they listen.
type Console struct {
	// URL is nil unless it is set.
	URL      *url.URL
	Password string
	// PasswordRole is the role of everyone who signs in with Password.
	PasswordRole scout.Access
}

func (c *Console) declare(flags *pflag.FlagSet) {
	parsedVar(flags, &c.URL, "console-url", "",
		"URL at which operators reach the console, if by a name (default: console-addr)", parseOrigin)
	flags.StringVar(&c.Password, "console-password", "",
		"a password that signs anyone in to the console, under a name that they type (default: none)")
	parsedVar(flags, &c.PasswordRole, "console-password-role", string(scout.Operator),
		"role of those who sign in with that password: viewer, support or operator", scout.ParseStaffRole)
}

func (c *Console) validate() error {
	if c.Password != "" && utf8.RuneCountInString(c.Password) < minPasswordLength {
		return fmt.Errorf("console_password must be at least %d characters long", minPasswordLength)
	}
	return nil
}

func parseOrigin(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	origin, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	if err != nil || origin.Scheme != "http" && origin.Scheme != "https" || origin.Hostname() == "" ||
		origin.String() != origin.Scheme+"://"+origin.Host {
		return nil, errors.New("it must be a URL with no path, such as https://console.example.com")
	}
	return origin, nil
}

// ConsoleURL returns where a browser finds the console.
func (s *Settings) ConsoleURL() *url.URL {
	if s.Console.URL != nil {
		return s.Console.URL
	}
	host, port, _ := net.SplitHostPort(s.Serve.ConsoleAddr)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return &url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
}
