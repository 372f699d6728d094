package e2e

import (
	"bytes"
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"go.temporal.io/sdk/client"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

const (
	root = "../.."
	// patience is generous, because the tests and their services share the processors.
	patience = 3 * time.Minute
)

var released = flag.String("released", "",
	"whole path of a released binary, which the recording tests and TestNoMailContradictsARefusal then run")

func TestMain(m *testing.M) { testbed.Main(m) }

// binary builds scoutmail once.
var binary = sync.OnceValues(func() (string, error) {
	// Looking at the sources makes go test's cache depend on them.
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		return err
	})
	if err != nil {
		return "", err
	}
	dir, err := testbed.Dir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "scoutmail")
	if out, err := exec.Command("go", "build", "-o", path, root+"/cmd/scoutmail").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// site is one installation: a database, a collection and a namespace of its own, given by settings.
type site struct {
	t     testing.TB
	dir   string
	env   []string
	store *store.Store
	// ownEnv is the part of env that the test gave.
	ownEnv []string
	// program is the binary that commands run. If it is empty, they run the one built from this tree.
	program string

	dsn, solrURL, collection, temporalAddress, namespace string
}

// newSite returns a migrated installation with no worker. Each of env is NAME=value.
func newSite(t testing.TB, env ...string) *site {
	return siteOn(t, storetest.DSN(t)).open(env...)
}

// emptySite returns a site with services, but with no settings and no schema.
func emptySite(t testing.TB) *site { return siteOn(t, testbed.MySQL(t)) }

func siteOn(t testing.TB, dsn string) *site {
	s := &site{t: t, dsn: dsn}
	s.solrURL, s.collection = testbed.Solr(t)
	s.temporalAddress, s.namespace = testbed.Temporal(t)
	return s
}

// siteRunning returns a site that program has migrated. It has no store, so a test sees only what users see.
func siteRunning(t testing.TB, program string, env ...string) *site {
	s := emptySite(t)
	s.program = program
	s.migrate(env...)
	return s
}

// migrate gives settings to a site whose services are filled in, and creates or upgrades its schema.
func (s *site) migrate(env ...string) {
	s.dir, s.ownEnv = s.t.TempDir(), env
	s.env = slices.Concat(cleanEnv(), []string{
		"SCOUTMAIL_HOME=" + filepath.Join(s.dir, "home"), "SCOUTMAIL_MYSQL_DSN=" + s.dsn,
		"SCOUTMAIL_SOLR_URLS=" + s.solrURL, "SCOUTMAIL_SOLR_COLLECTION=" + s.collection,
		"TEMPORAL_ADDRESS=" + s.temporalAddress, "TEMPORAL_NAMESPACE=" + s.namespace,
	}, env)
	s.ok("migrate")
}

// open migrates a site whose services are filled in, and opens its store.
func (s *site) open(env ...string) *site {
	s.migrate(env...)
	var err error
	s.store, err = store.Open(s.dsn)
	must(s.t, err)
	s.store.UseSecrets(s.secret())
	s.t.Cleanup(func() { _ = s.store.Close() })
	return s
}

// secret returns the one that the site's processes have, or "".
func (s *site) secret() (value string) {
	for _, entry := range s.env {
		if given, found := strings.CutPrefix(entry, "SCOUTMAIL_SECRET="); found {
			value = given
		}
	}
	return value
}

// cleanEnv is the environment without the developer's own settings.
func cleanEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SCOUTMAIL_") || strings.HasPrefix(entry, "TEMPORAL_")
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put stores whole records.
func (s *site) put(jobs []scout.Job, candidates []scout.Candidate) {
	s.t.Helper()
	must(s.t, s.store.Records.PutJobs(s.t.Context(), jobs))
	must(s.t, s.store.Records.PutCandidates(s.t.Context(), candidates))
}

// write makes a file in the folder where commands run, and returns its name.
func (s *site) write(name, content string) string {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	return name
}

func (s *site) temporal() client.Client {
	s.t.Helper()
	c, err := client.DialContext(s.t.Context(), client.Options{HostPort: s.temporalAddress, Namespace: s.namespace})
	must(s.t, err)
	s.t.Cleanup(c.Close)
	return c
}

// output is a buffer that can be read while a process writes it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// process is a scoutmail command, killed at the end of the test if it is still running.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

func (s *site) start(args ...string) *process {
	s.t.Helper()
	path, env := s.program, s.env
	if path == "" {
		var err error
		path, err = binary()
		must(s.t, err)
		// Most tests mail the same people slot after slot. A site's own setting comes later, and so overrides this.
		env = append([]string{"SCOUTMAIL_PACING=off", "SCOUTMAIL_MIN_FIT=0"}, env...)
	}
	p := &process{t: s.t, cmd: exec.Command(path, args...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = s.dir, env, &p.stdout, &p.stderr
	must(s.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.done)
	}()
	s.t.Cleanup(func() {
		running := !p.ended()
		p.kill()
		if text := p.stderr.String(); s.t.Failed() && running {
			s.t.Logf("scoutmail %v:\n%s", args, text[max(len(text)-4000, 0):])
		}
	})
	return p
}

// worker starts a worker, with flags.
func (s *site) worker(flags ...string) *process {
	s.t.Helper()
	return s.start(append([]string{"worker"}, flags...)...)
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *process) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// awaitStderr waits until the process has written text to its standard error.
func (p *process) awaitStderr(t testing.TB, what, text string) {
	t.Helper()
	eventually(t, what, func() bool { return strings.Contains(p.stderr.String(), text) })
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

// wait returns the exit status. Only benchmarks wait without limit.
func (p *process) wait() int {
	p.t.Helper()
	limit := time.After(patience)
	if _, benchmark := p.t.(*testing.B); benchmark {
		limit = nil
	}
	select {
	case <-p.done:
	case <-limit:
		p.t.Fatalf("%v did not end", p.cmd.Args[1:])
	}
	return p.cmd.ProcessState.ExitCode()
}

// exits waits, checks the exit status, and returns the process.
func (p *process) exits(status int) *process {
	p.t.Helper()
	if got := p.wait(); got != status {
		p.t.Fatalf("%v exited with %d, want %d\n%s%s", p.cmd.Args[1:], got, status, &p.stdout, &p.stderr)
	}
	return p
}

// ok runs a command that must succeed, and returns its standard output.
func (s *site) ok(args ...string) string {
	s.t.Helper()
	return s.start(args...).exits(0).stdout.String()
}

// fails runs a command that must exit with status and mention something.
func (s *site) fails(status int, mention string, args ...string) {
	s.t.Helper()
	if said := s.start(args...).exits(status).stderr.String(); !strings.Contains(said, mention) {
		s.t.Fatalf("%v does not mention %q:\n%s", args, mention, said)
	}
}

// export returns an export's rows, without the header.
func (s *site) export(args ...string) [][]string {
	s.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.ok(append([]string{"export"}, args...)...))).ReadAll()
	must(s.t, err)
	return rows[1:]
}

// eventually waits until something holds.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			t.Fatalf("gave up waiting until %s", what)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// peakMiB returns the most memory that the running process has held. It reads Linux's /proc, because
// the figure that wait returns includes the parent's.
func (p *process) peakMiB() float64 {
	process, err := procfs.NewProc(p.cmd.Process.Pid)
	must(p.t, err)
	status, err := process.NewStatus()
	must(p.t, err)
	return float64(status.VmHWM) / (1 << 20)
}

// oneClick is the form with which a mail program unsubscribes (RFC 8058).
const oneClick = "List-Unsubscribe=One-Click"

// pressLink sends a form to an opt-out link, follows any redirect, and fails unless a page comes back.
func pressLink(t testing.TB, link, form string) {
	t.Helper()
	reply, err := http.Post(link, "application/x-www-form-urlencoded", strings.NewReader(form))
	must(t, err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		t.Fatalf("POST %s gave %s", link, reply.Status)
	}
}

// withoutTemporal returns the site as a command sees it while Temporal is down.
func (s *site) withoutTemporal() *site {
	gone := httptest.NewServer(nil)
	gone.Close()
	cutOff := *s
	cutOff.env = append(slices.Clone(s.env), "TEMPORAL_ADDRESS="+gone.Listener.Addr().String())
	return &cutOff
}
