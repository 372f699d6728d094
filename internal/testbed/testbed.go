// Package testbed gives tests real MySQL, Solr, Temporal and Mailpit.
//
// A package that uses it needs
//
//	func TestMain(m *testing.M) { testbed.Main(m) }
//
// Each service starts when a test first asks for it, and dies with the test binary. If TESTBED_HOME names the home of
// a running local stack, tests use that one instead and leave it running.
package testbed

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/procfs"

	"scoutmail/internal/localstack"
)

// shared is the stack of all tests in this binary.
var shared struct {
	sync.Mutex
	stack    *localstack.Stack
	borrowed bool
	started  map[localstack.Service]error
	dir      string
}

// Main runs the tests, removes the services that they started, and exits.
func Main(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "testbed:", err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (int, error) {
	home := os.Getenv("TESTBED_HOME")
	shared.borrowed = home != ""
	if !shared.borrowed {
		home = tempHome()
	}
	stack, err := localstack.Open(home)
	if err != nil {
		return 0, err
	}
	// Tests with services mostly wait, so more run at once than a small machine has cores. -parallel overrides it.
	_ = flag.Set("test.parallel", "6")
	flag.Parse()
	// Benchmarks measure services that are set up as in production.
	if flag.Lookup("test.bench").Value.String() == "" {
		stack.Tuning = localstack.Tuning{Brief: true, Volatile: true}
	}
	shared.stack, shared.started = stack, map[localstack.Service]error{}
	shared.dir = tempHome()
	defer os.RemoveAll(shared.dir)
	code := m.Run()
	if shared.borrowed {
		return code, dropSpares()
	}
	return code, discard(stack)
}

// Dir returns a folder that all tests of this binary share, and that is removed after them.
func Dir() (string, error) { return shared.dir, os.MkdirAll(shared.dir, 0o700) }

// Private starts a stack for one test, which may kill its services, so their commits are durable. None named means
// the default four. Restart a service with Up and Options.Attached.
func Private(t testing.TB, services ...localstack.Service) *localstack.Stack {
	t.Helper()
	stack, err := localstack.Open(tempHome())
	must(t, err)
	stack.Tuning.Brief = true
	t.Cleanup(func() { must(t, discard(stack)) })
	must(t, stack.Up(t.Context(), localstack.Options{Services: services, Attached: true}))
	return stack
}

// tempHome is only a name until a service starts, so a binary that needs none leaves nothing even if it is killed.
func tempHome() string { return filepath.Join(os.TempDir(), "scoutmail-"+uniqueName()) }

// discard kills the stack outright, since nobody will read its data again.
func discard(stack *localstack.Stack) error {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	return errors.Join(stack.Down(now), os.RemoveAll(stack.Home()))
}

func need(t testing.TB, service localstack.Service) localstack.Endpoints {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.stack == nil {
		t.Fatal("testbed: this package needs func TestMain(m *testing.M) { testbed.Main(m) }")
	}
	if _, tried := shared.started[service]; !tried && !shared.borrowed {
		shared.started[service] = shared.stack.Up(context.Background(),
			localstack.Options{Services: []localstack.Service{service}, Progress: t.Output(), Attached: true})
	}
	must(t, shared.started[service])
	if !shared.stack.Running(service) {
		t.Fatalf("testbed: %s is not running in %s", service, shared.stack.Home())
	}
	endpoints, err := shared.stack.Endpoints()
	must(t, err)
	return endpoints
}

// CPUSeconds returns the processor time that a shared service has used so far. It reads Linux's /proc.
func CPUSeconds(t testing.TB, service localstack.Service) float64 {
	t.Helper()
	process, err := procfs.NewProc(shared.stack.PID(service))
	must(t, err)
	stat, err := process.Stat()
	must(t, err)
	return stat.CPUTime()
}

// uniqueName is valid for a database, a collection and a namespace. All have one length, so none starts with another.
func uniqueName() string { return "test_" + strings.ToLower(rand.Text()[:12]) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("testbed: %v", err)
	}
}
