package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/spf13/pflag"
)

// minTokenBytes keeps the webhook's token from being guessed.
const minTokenBytes = 16

// Serve holds the settings of the web pages.
type Serve struct {
	PublicAddr   string
	ConsoleAddr  string
	OldSecrets   []string
	WebhookToken string
	APIRate      int
}

func (s *Serve) declare(flags *pflag.FlagSet) {
	parsedVar(flags, &s.PublicAddr, "public-addr", "127.0.0.1:8081",
		"where the opt-out pages and the webhook listen, behind public-url", parseAddr)
	parsedVar(flags, &s.ConsoleAddr, "console-addr", "127.0.0.1:8080",
		"where the operators' pages and the API listen", parseAddr)
	flags.IntVar(&s.APIRate, "api-rate", 100, "requests a second that each of the API's tokens may make to one server")
	parsedVar(flags, &s.OldSecrets, "old-secrets", "",
		"earlier values of secret, comma-separated, whose links must still work", splitList)
	flags.StringVar(&s.WebhookToken, "webhook-token", "",
		"token of the webhook for bounces and complaints (default: it is off)")
}

func (s *Serve) validate() error {
	if s.WebhookToken != "" && len(s.WebhookToken) < minTokenBytes {
		return fmt.Errorf("webhook_token must be at least %d characters long; `openssl rand -hex 32` makes one",
			minTokenBytes)
	}
	return within("api_rate", s.APIRate, 1, 1_000_000)
}

func parseAddr(text string) (string, error) {
	if _, _, err := net.SplitHostPort(text); err != nil {
		return "", fmt.Errorf("%q is not a host and port such as 127.0.0.1:8080 or :8080", text)
	}
	return text, nil
}

// CheckLinks returns an error unless the settings make opt-out links that are safe to mail.
func (s *Settings) CheckLinks() error {
	if s.Mail.PublicURL == "" || s.Mail.Secret == "" {
		return fmt.Errorf("opt-out links need both %s and %s",
			Value{Name: "public-url"}.Env(), Value{Name: "secret"}.Env())
	}
	if strings.Contains(s.Mail.Secret, ",") || s.Mail.Secret != strings.TrimSpace(s.Mail.Secret) {
		return errors.New("secret must have no comma and no space or line break at either end, " +
			"or old_secrets could not hold it later")
	}
	public, err := url.Parse(strings.TrimSpace(s.Mail.PublicURL))
	if err != nil {
		return errors.New("public_url is not a URL such as https://mail.example.com")
	}
	loopback := strings.EqualFold(public.Hostname(), "localhost") || net.ParseIP(public.Hostname()).IsLoopback()
	if relay := s.Services.SMTPURL; public.Scheme != "https" && !loopback && relay != "" && relay != s.Mail.TestRelay {
		return errors.New("public_url must start with https://, since the relay reaches real people " +
			"and one-click unsubscribe needs it")
	}
	return nil
}
