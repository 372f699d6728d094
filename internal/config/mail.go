package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

// Mail holds the settings of slots, sending and the message.
type Mail struct {
	MatchAt       scout.TimeOfDay
	Slots         []scout.SlotTime
	SlotValidity  time.Duration
	QuietHours    scout.QuietHours
	BlackoutDates []scout.Date
	JobsPerMail   int
	HoldFactor    float64

	Connections       int
	DomainConnections int
	SendRate          float64
	RetryDelay        time.Duration
	SMTPTimeout       time.Duration
	SMTPCAFile        string
	SMTPHelloName     string
	TestRelay         string

	SenderName          string
	SenderEmail         string
	BounceAddress       string
	SenderPostalAddress string
	SenderContact       string
	PublicURL           string
	Secret              string
	DKIMDomain          string
	DKIMSelector        string
	DKIMKeyFile         string
	Templates           string
	JobLink             string
	TrackClicks         bool
}

func (m *Mail) declare(flags *pflag.FlagSet) {
	parsedVar(flags, &m.MatchAt, "match-at", "03:00", "time of the scheduled daily match", scout.ParseTimeOfDay)
	parsedVar(flags, &m.Slots, "slots", "morning=08:00,evening=18:00",
		"the day's mail slots and their times", parseSlots)
	flags.DurationVar(&m.SlotValidity, "slot-validity", 3*time.Hour, "how long after its start a slot may still send")
	parsedVar(flags, &m.QuietHours, "quiet-hours", "22:00-07:00",
		"hours in which no mail goes out, or none", parseQuietHours)
	parsedVar(flags, &m.BlackoutDates, "blackout-dates", "",
		"days on which no mail goes out, such as 2027-01-01,2027-01-02", parseDates)
	flags.IntVar(&m.JobsPerMail, "jobs-per-mail", 3, "most jobs in one mail, up to 20")
	flags.Float64Var(&m.HoldFactor, "hold-factor", 2,
		"hold a slot whose run has this many times more or fewer eligible pairs than recent runs suggest; "+
			"0 never holds")
	share(flags, "slot-validity", "quiet-hours", "blackout-dates", "jobs-per-mail", "hold-factor")
	group(flags, "Slots and schedules")

	flags.IntVar(&m.Connections, "smtp-connections", 32, "most connections that one worker opens to the relay")
	flags.IntVar(&m.DomainConnections, "domain-connections", 0,
		"most of those that one recipient domain may use (default: half)")
	flags.Float64Var(&m.SendRate, "send-rate", 0, "most mails a second, from all workers together (default: no limit)")
	flags.DurationVar(&m.RetryDelay, "retry-delay", 5*time.Second,
		"wait after a mail is first deferred; it doubles each time")
	flags.DurationVar(&m.SMTPTimeout, "smtp-timeout", 30*time.Second,
		"wait for each SMTP step; the final reply gets four times as long")
	flags.StringVar(&m.SMTPCAFile, "smtp-ca-file", "", "PEM certificates to trust for the relay, besides the system's")
	flags.StringVar(&m.SMTPHelloName, "smtp-hello-name", "", "name given in EHLO (default: this host's)")
	flags.StringVar(&m.TestRelay, "test-relay", "",
		"URL of a relay that reaches no real people, so its first slot is not held")
	share(flags, "send-rate")
	group(flags, "The relay")

	flags.StringVar(&m.SenderName, "sender-name", "", "the platform's name, in From and the footer")
	flags.StringVar(&m.SenderEmail, "sender-email", "", "address that mail is sent from")
	parsedVar(flags, &m.BounceAddress, "bounce-address", "",
		"address that bounces go to, in which {id} becomes each mail's signed id (default: sender-email)",
		parseBounceAddress)
	flags.StringVar(&m.SenderPostalAddress, "sender-postal-address", "", "postal address in the footer")
	flags.StringVar(&m.SenderContact, "sender-contact", "", "address, URL or phone number for enquiries, in the footer")
	flags.StringVar(&m.PublicURL, "public-url", "", "https:// URL at which candidates reach the opt-out pages")
	flags.StringVar(&m.Secret, "secret", "",
		"key of the opt-out links, of 16 characters or more; the same for every process")
	flags.StringVar(&m.DKIMDomain, "dkim-domain", "", "domain of the DKIM signature (default: the sender's)")
	flags.StringVar(&m.DKIMSelector, "dkim-selector", "", "selector of the DKIM key")
	flags.StringVar(&m.DKIMKeyFile, "dkim-key-file", "",
		"PEM file of the DKIM private key (default: mail is not signed)")
	flags.StringVar(&m.Templates, "templates", "", "folder of templates that replace the built-in ones")
	flags.StringVar(&m.JobLink, "job-link", "",
		"template of each job's link, from {{.URL}}, {{.JobID}} and {{.ScoutID}} (default: the job's url)")
	flags.BoolVar(&m.TrackClicks, "track-clicks", false, "lead job links through serve, which records the clicks")
	share(flags, "sender-name", "sender-email", "bounce-address", "sender-postal-address", "sender-contact",
		"public-url", "templates", "job-link", "track-clicks")
}

func (m *Mail) validate() error {
	errs := []error{
		within("slot_validity", m.SlotValidity, time.Second, 24*time.Hour),
		within("jobs_per_mail", m.JobsPerMail, 1, 20),
		within("smtp_connections", m.Connections, 1, 1024),
		within("domain_connections", m.DomainConnections, 0, 1024),
		within("retry_delay", m.RetryDelay, 10*time.Millisecond, time.Hour),
		within("smtp_timeout", m.SMTPTimeout, 100*time.Millisecond, 10*time.Minute),
	}
	if m.SendRate != 0 {
		errs = append(errs, within("send_rate", m.SendRate, 0.01, 1_000_000))
	}
	if m.HoldFactor != 0 {
		errs = append(errs, within("hold_factor", m.HoldFactor, 1.1, 1000))
	}
	return errors.Join(errs...)
}

// CheckSender returns an error naming the settings without which no mail may go out.
func (m *Mail) CheckSender() error {
	var unset []string
	for _, value := range []Value{
		{"sender-name", m.SenderName}, {"sender-email", m.SenderEmail},
		{"sender-postal-address", m.SenderPostalAddress},
		{"sender-contact", m.SenderContact}, {"public-url", m.PublicURL}, {"secret", m.Secret},
	} {
		if strings.TrimSpace(value.Text) == "" {
			unset = append(unset, value.Env())
		}
	}
	if len(unset) > 0 {
		return fmt.Errorf("every mail must name its sender and link to an opt-out page: set %s",
			strings.Join(unset, ", "))
	}
	return nil
}

// Calendar returns when mail may go out.
func (s *Settings) Calendar() scout.Calendar {
	return scout.Calendar{Zone: s.Zone, Quiet: s.Mail.QuietHours, Blackouts: s.Mail.BlackoutDates}
}

// bounceAddress has the mail's id, if any, at the end of the local part and after a separator, where it can be found.
var bounceAddress = regexp.MustCompile(`^[^{}@]{1,64}@[^{}]+$|^[^{}@]{1,28}[+=_-]\{id\}@[^{}]+$`)

func parseBounceAddress(text string) (string, error) {
	plain := strings.Replace(text, scout.MailIDMark, "1", 1)
	if text != "" && (!bounceAddress.MatchString(text) || scout.CheckEmail(plain) != nil) {
		return "", fmt.Errorf("%q is not an address such as bounces@example.com or bounces+{id}@example.com, "+
			"with at most 29 characters before {id}", text)
	}
	return text, nil
}

func parseSlots(text string) ([]scout.SlotTime, error) {
	var slots []scout.SlotTime
	items, _ := splitList(text)
	for _, item := range items {
		name, clock, found := strings.Cut(item, "=")
		if !found {
			return nil, fmt.Errorf("%q is not a slot such as morning=08:00", item)
		}
		name = strings.TrimSpace(name)
		at, err := scout.ParseTimeOfDay(strings.TrimSpace(clock))
		if err = errors.Join(scout.CheckSlotName(name), err); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(slots, func(s scout.SlotTime) bool { return s.Name == name }) {
			return nil, fmt.Errorf("two slots are named %s", name)
		}
		slots = append(slots, scout.SlotTime{Name: name, At: at})
	}
	return slots, nil
}

func parseQuietHours(text string) (scout.QuietHours, error) {
	if strings.EqualFold(text, "none") {
		return scout.QuietHours{}, nil
	}
	first, second, _ := strings.Cut(text, "-")
	from, fromErr := scout.ParseTimeOfDay(strings.TrimSpace(first))
	until, untilErr := scout.ParseTimeOfDay(strings.Replace(strings.TrimSpace(second), "24:00", "00:00", 1))
	if fromErr != nil || untilErr != nil || from == until {
		return scout.QuietHours{}, fmt.Errorf("%q is neither none nor two different times such as 22:00-07:00", text)
	}
	return scout.QuietHours{From: from, Until: until}, nil
}

func parseDates(text string) ([]scout.Date, error) {
	items, _ := splitList(text)
	dates := make([]scout.Date, len(items))
	for i, item := range items {
		var err error
		if dates[i], err = scout.ParseDate(item); err != nil {
			return nil, err
		}
	}
	return dates, nil
}
