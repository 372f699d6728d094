package localstack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error = %v, want one that says %q", err, part)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func newStack(t *testing.T) *Stack {
	t.Helper()
	s, err := Open(filepath.Join(t.TempDir(), "my ホーム"))
	must(t, err)
	t.Cleanup(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		must(t, s.Down(now))
	})
	return s
}

func only(services ...Service) Options { return Options{Services: services, Attached: true} }

func up(t *testing.T, s *Stack, services ...Service) state {
	t.Helper()
	must(t, s.Up(t.Context(), only(services...)))
	st, err := s.readState()
	must(t, err)
	return st
}

func running(t *testing.T, s *Stack, name Service) process {
	t.Helper()
	p, ok := s.find(name)
	if !ok {
		t.Fatalf("%s is not running", name)
	}
	return p
}

func occupy(t *testing.T, addr string) {
	t.Helper()
	listener, err := net.Listen("tcp", addr)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
}

func TestAnUnusedHomeIsLeftAlone(t *testing.T) {
	s := newStack(t)
	if _, err := s.Endpoints(); !errors.Is(err, ErrNotStarted) {
		t.Errorf("Endpoints: %v, want ErrNotStarted", err)
	}
	must(t, s.Down(t.Context()))
	wantError(t, s.Up(t.Context(), only("postgres")), `no service "postgres"`)
	if exists(s.Home()) {
		t.Error("the home was created")
	}
}

func TestTwoHomesRunSideBySideAndArePrivate(t *testing.T) {
	a, b := newStack(t), newStack(t)
	stateA, stateB := up(t, a, Mailpit), up(t, b, Mailpit)
	if stateA.FirstPort == stateB.FirstPort || stateA.MySQLPassword == stateB.MySQLPassword ||
		stateA.Secret == stateB.Secret {
		t.Errorf("the homes share ports or secrets: %+v, %+v", stateA, stateB)
	}
	for path, want := range map[string]os.FileMode{a.Home(): 0o700, a.stateFile(): 0o600} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %o, want %o", path, info.Mode().Perm(), want)
		}
	}
	must(t, a.Down(t.Context()))
	must(t, stateA.tryBlock())
	must(t, mailpitReady(t.Context(), site{state: stateB}))
}

func TestConcurrentUpsStartOneProcess(t *testing.T) {
	s := newStack(t)
	progress := make([]strings.Builder, 4)
	var group errgroup.Group
	for i := range progress {
		group.Go(func() error {
			options := Options{Services: []Service{Mailpit}, Progress: &progress[i], Attached: true}
			return (&Stack{home: s.home}).Up(t.Context(), options)
		})
	}
	must(t, group.Wait())
	starts := 0
	for i := range progress {
		starts += strings.Count(progress[i].String(), "Starting Mailpit")
	}
	if starts != 1 {
		t.Errorf("Mailpit was started %d times", starts)
	}
}

func TestPortsMoveOnlyWhenNothingRuns(t *testing.T) {
	s := newStack(t)
	first := up(t, s, Mailpit)
	must(t, s.Launch(t.Context(), "worker", []string{"sleep", "600"}, nil))
	must(t, s.Kill(Mailpit))
	if again := up(t, s, Mailpit); again != first {
		t.Fatalf("a restart changed %+v to %+v", first, again)
	}

	must(t, s.Kill(Mailpit))
	occupy(t, first.addr(smtpPort))
	wantError(t, s.Up(t.Context(), only(Mailpit)), "another program has port "+first.port(smtpPort), "Mailpit")

	must(t, s.Down(t.Context()))
	moved := up(t, s, Mailpit)
	if moved.FirstPort == first.FirstPort || moved.MySQLPassword != first.MySQLPassword ||
		moved.Secret != first.Secret {
		t.Errorf("%+v became %+v, want other ports and the same secrets", first, moved)
	}
}

func TestAStalePidFileNeverHitsAnotherProcess(t *testing.T) {
	s := newStack(t)
	up(t, s, Mailpit)
	old := running(t, s, Mailpit)
	must(t, s.Kill(Mailpit))
	time.Sleep(pollInterval) // start times are in clock ticks
	other, _, err := command{argv: []string{"sleep", "600"}}.start(filepath.Join(t.TempDir(), "log"), true)
	must(t, err)
	defer func() { must(t, other.signal(syscall.SIGKILL)) }()

	for _, content := range []string{
		fmt.Sprintf(`{"pid": %d, "birth": %q}`, other.PID, old.Birth),
		fmt.Sprintf(`{"pid": %d}`, other.PID),
		fmt.Sprint(other.PID),
		"",
	} {
		must(t, os.WriteFile(s.pidFile(Mailpit), []byte(content), 0o600))
		if s.Running(Mailpit) {
			t.Errorf("pid file %q counts as running", content)
		}
		must(t, s.Down(t.Context()))
		up(t, s, Mailpit)
		must(t, s.Kill(Mailpit))
		if !other.alive() {
			t.Fatalf("pid file %q got another process killed", content)
		}
	}
}

func TestAFailedStartShowsTheLogAndStopsWhatItStarted(t *testing.T) {
	s := newStack(t)
	up(t, s, Mailpit)
	must(t, s.Down(t.Context()))
	must(t, os.MkdirAll(s.dataDir(Temporal), 0o700))
	damaged := []byte(strings.Repeat("damaged ", 512))
	must(t, os.WriteFile(filepath.Join(s.dataDir(Temporal), "temporal.db"), damaged, 0o600))

	wantError(t, s.Up(t.Context(), only(Mailpit, Temporal)), "Temporal stopped", s.LogFile(Temporal), "not a database")
	if s.Running(Mailpit) || s.Running(Temporal) {
		t.Error("a service was left running")
	}
}

func TestLostStateIsNotReplacedOverData(t *testing.T) {
	s := newStack(t)
	must(t, os.MkdirAll(s.dataDir(MySQL), 0o700))
	wantError(t, s.Up(t.Context(), only(Mailpit)), "stack.json is missing")
	must(t, os.WriteFile(s.stateFile(), []byte("{}"), 0o600))
	wantError(t, s.Up(t.Context(), only(Mailpit)), "stack.json is damaged")
}

func TestDownStopsLaunchedProgramsBeforeServices(t *testing.T) {
	s := newStack(t)
	up(t, s, Mailpit)
	mailpit := running(t, s, Mailpit)
	script := `trap 'sleep 0.3; kill -0 $MAILPIT && echo drained; exit' TERM; echo polling; while :; do sleep 0.1; done`
	launch := func() process {
		env := append(os.Environ(), fmt.Sprint("MAILPIT=", mailpit.PID))
		must(t, s.Launch(t.Context(), "worker", []string{"sh", "-c", script}, env))
		return running(t, s, "worker")
	}
	logged := func(word string) bool { return strings.Contains(logTail(s.LogFile("worker")), word) }
	worker := launch()
	if launch() != worker {
		t.Error("a running program was launched again")
	}
	eventually(t, "the worker polls", func() bool { return logged("polling") })

	must(t, s.Down(t.Context()))
	if !logged("drained") {
		t.Errorf("the worker could not finish while Mailpit ran%s", logTail(s.LogFile("worker")))
	}
	if worker.alive() || mailpit.alive() {
		t.Error("a process outlived Down")
	}
}

// The test binary runs itself as the caller, which kills itself once its stack is up.
func TestOnlyDetachedServicesOutliveTheCaller(t *testing.T) {
	if home := os.Getenv("CALLER_HOME"); home != "" {
		opts := Options{Services: []Service{Mailpit}, Attached: os.Getenv("CALLER_ATTACHED") == "true"}
		must(t, (&Stack{home: home}).Up(t.Context(), opts))
		must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
	startAndDie := func(attached bool) *Stack {
		s := newStack(t)
		caller := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		caller.Env = append(os.Environ(), "CALLER_HOME="+s.Home(), fmt.Sprint("CALLER_ATTACHED=", attached))
		out, err := caller.CombinedOutput()
		t.Logf("%s", out)
		wantError(t, err, "killed")
		return s
	}
	detached, attached := startAndDie(false), startAndDie(true)
	eventually(t, "the attached service is gone", func() bool { return !attached.Running(Mailpit) })
	endpoints, err := detached.Endpoints()
	must(t, err)
	_, err = fetch(t.Context(), http.MethodGet, endpoints.MailpitUI, "")
	must(t, err)
}
