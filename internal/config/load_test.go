package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// load reads settings from a file's text, variables and flags.
func load(t *testing.T, file string, environ []string, flags ...string) (*Settings, error) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, fileName), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	s := New()
	if err := s.Flags().Parse(append(flags, "--home", home)); err != nil {
		return s, err
	}
	if err := s.Load(environ); err != nil {
		return s, err
	}
	return s, s.Validate()
}

func TestFlagsOverrideVariablesWhichOverrideTheFile(t *testing.T) {
	s, err := load(t,
		"shortlist_size = 5\npair_cooldown_days = 5\nchunk_jobs = 5\nsolr_urls = ['http://a/solr', 'http://b/solr']\n",
		[]string{"SCOUTMAIL_SHORTLIST_SIZE=6", "SCOUTMAIL_PAIR_COOLDOWN_DAYS=6", "SCOUTMAIL_CHUNK_JOBS=", "OTHER=1"},
		"--shortlist-size=7")
	m := s.Match
	if err != nil || m.ShortlistSize != 7 || m.Cooldowns.PairDays != 6 ||
		m.ChunkJobs != 5 || m.Cooldowns.EmployerDays != 7 ||
		!slices.Equal(s.Services.SolrURLs, []string{"http://a/solr", "http://b/solr"}) ||
		s.Zone.String() != "Asia/Tokyo" {
		t.Errorf("%v: %+v %+v", err, m, s.Services)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ file, variable, want string }{
		{"shortlist_sise = 5", "", "shortlist_sise: there is no such setting"},
		{"", "SCOUTMAIL_MYSQL_DNS=x", "SCOUTMAIL_MYSQL_DNS: there is no such setting"},
		{"", "SCOUTMAIL_SMTP_PORT=587", "SCOUTMAIL_SMTP_PORT: there is no such setting"},
		{"\nslots = ", "", "scoutmail.toml:2"},
		{"", "SCOUTMAIL_TIME_ZONE=Asia/Nowhere", "Asia/Nowhere"},
		{"", "SCOUTMAIL_SHORTLIST_SIZE=101", "from 1 to 100"},
		{"", "SCOUTMAIL_WEIGHT_TITLE=NaN", "weight_title"},
	} {
		if _, err := load(t, c.file, []string{c.variable}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q %q gives %v, want %q", c.file, c.variable, err, c.want)
		}
	}
}

func TestAnyConnectionSettingTurnsTheLocalStackOff(t *testing.T) {
	for variable, local := range map[string]bool{
		"SCOUTMAIL_MYSQL_DSN=x": false, "SCOUTMAIL_SOLR_URLS=x": false, "SCOUTMAIL_SMTP_URL=x": false,
		"TEMPORAL_ADDRESS=x":   false,
		"TEMPORAL_NAMESPACE=x": false, "TEMPORAL_API_KEY=x": false, "TEMPORAL_TLS_CLIENT_CERT_PATH=x": false,
		"SCOUTMAIL_SMTP_URL=": true, "SCOUTMAIL_QUIET_HOURS=none": true, "TEMPORAL_DEBUG=1": true,
		"SCOUTMAIL_VERSION=1": true, "SCOUTMAIL_SERVICE_HOST=h": true, "SCOUTMAIL_WEB_PORT=tcp://h:80": true,
		"SCOUTMAIL_PORT_80_TCP_PROTO=tcp": true,
	} {
		if s, err := load(t, "", []string{variable}); err != nil || s.Local != local {
			t.Errorf("with %s, Local is %v (%v)", variable, s.Local, err)
		}
	}
}

func TestAChildOfTheLocalStackInheritsNoOtherConnection(t *testing.T) {
	environ := []string{"SCOUTMAIL_SMTP_URL=smtp://real", "TEMPORAL_API_KEY=key", "SCOUTMAIL_SENDER_NAME=Ours",
		"PATH=/bin",
		"SCOUTMAIL_PUBLIC_ADDR=127.0.0.1:1", "SCOUTMAIL_MYSQL_CA_FILE=theirs.pem"}
	s, err := load(t, "solr_collection = 'theirs'\nsolr_ca_file = 'theirs.pem'\njobs_per_mail = 5\n", environ)
	if err == nil {
		err = s.UseLocal([]Value{{"smtp-url", "smtp://local"}, {"sender-name", "Sample"}})
	}
	got := slices.DeleteFunc(s.Environ(environ), func(entry string) bool {
		return strings.HasPrefix(entry, "SCOUTMAIL_HOME=")
	})
	want := []string{"PATH=/bin", "SCOUTMAIL_SMTP_URL=smtp://local", "SCOUTMAIL_JOBS_PER_MAIL=5",
		"SCOUTMAIL_SENDER_NAME=Ours", "SCOUTMAIL_CONFIG=/dev/null"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	child := New()
	err = child.Load(s.Environ(environ))
	if err != nil || child.Services.SolrCollection != "candidates" || child.Services.SolrCAFile != "" {
		t.Errorf("the child has %+v, %v", child.Services, err)
	}
}

func TestTheLocalStackIsNeverAskedForACertificate(t *testing.T) {
	s, err := load(t, "mysql_ca_file = 'theirs.pem'\n", nil)
	if err == nil {
		err = s.UseLocal([]Value{{"mysql-dsn", "local"}})
	}
	child := New()
	if err == nil {
		err = child.Load(s.Environ(nil))
	}
	if err != nil || s.Services.MySQLCAFile+child.Services.MySQLCAFile != "" {
		t.Errorf("%v: the command has %+v, and its child %+v", err, s.Services, child.Services)
	}
}

func TestTheManualsExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```toml")
	example, _, _ = strings.Cut(example, "```")
	s, err := load(t, example, []string{"SCOUTMAIL_SECRET=the-one-value-that-the-example-leaves-out"})
	if err != nil || s.Mail.CheckSender() != nil || s.CheckLinks() != nil {
		t.Errorf("the example gives %v, %v, %v", err, s.Mail.CheckSender(), s.CheckLinks())
	}
}
