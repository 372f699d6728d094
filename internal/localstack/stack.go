// Package localstack installs and runs a private MySQL, Solr, Temporal and Mailpit on loopback, on Linux and macOS.
//
// All that belongs to one stack is in its home folder, so several stacks can run side by side and any process can
// find, restart or stop a stack that another process started.
package localstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

const (
	pollInterval = 50 * time.Millisecond
	startTimeout = 4 * time.Minute // crash recovery on a busy machine is slow
	serviceGrace = time.Minute
	programGrace = 15 * time.Second
)

// Stack is the local stack in one home folder. It is safe for concurrent use, across processes too.
type Stack struct {
	// Tuning applies to the services that are started from now on. Set it before Up.
	Tuning Tuning

	home     string
	attached atomic.Bool
}

// Tuning makes a stack cheaper for tests. The zero value is a stack like a production server's.
type Tuning struct {
	// Brief services start with less work and memory, and are slower with much data.
	Brief bool
	// Volatile services never wait for the disk, and MySQL has no binary log. Their data may not survive a kill.
	Volatile bool
}

// Options say what Up starts, and how.
type Options struct {
	// Services to start. None means MySQL, Solr, Temporal and Mailpit.
	Services []Service
	// Progress, if set, receives a line for each step.
	Progress io.Writer
	// Attached processes die with the calling process, however it ends. Otherwise they outlive it.
	Attached bool
}

// Open returns the stack in home. It creates and starts nothing.
func Open(home string) (*Stack, error) {
	if home == "" {
		return nil, errors.New("the local stack needs a home folder")
	}
	abs, err := filepath.Abs(home)
	if err != nil {
		return nil, fmt.Errorf("local stack home: %w", err)
	}
	return &Stack{home: abs}, nil
}

// Home is the absolute path of the stack's folder.
func (s *Stack) Home() string { return s.home }

// LogFile is where a service or launched program has written since its last start.
func (s *Stack) LogFile(name Service) string {
	return filepath.Join(s.home, "logs", string(name)+".log")
}

// Up installs the programs if need be, starts the services that are down, and waits until all are ready.
// If it fails, it stops whatever it started.
func (s *Stack) Up(ctx context.Context, opts Options) error {
	wanted, err := selectServices(opts.Services)
	if err != nil {
		return err
	}
	report := newReporter(opts.Progress)
	if err := s.createHome(); err != nil {
		return err
	}
	programs, err := installPrograms(ctx, report)
	if err != nil {
		return err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	s.attached.Store(opts.Attached)

	down := slices.DeleteFunc(slices.Clone(wanted), s.Running)
	st, err := s.settleState(down, report)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, name := range wanted {
		group.Go(func() error {
			at := site{state: st, Tuning: s.Tuning, programs: programs, dir: s.dataDir(name)}
			if !slices.Contains(down, name) {
				return s.awaitReady(groupCtx, name, at)
			}
			began := time.Now()
			report.line("Starting %s", services[name].title)
			if err := s.startService(groupCtx, name, at); err != nil {
				return err
			}
			report.line("%s is ready (%.1f s)", services[name].title, time.Since(began).Seconds())
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return errors.Join(err, s.stopAll(ctx, down, 0))
	}
	return nil
}

func (s *Stack) startService(ctx context.Context, name Service, at site) error {
	if err := os.MkdirAll(at.tmp(), 0o700); err != nil {
		return err
	}
	cmd, err := services[name].prepare(ctx, at)
	if err != nil {
		return fmt.Errorf("set up %s: %w", services[name].title, err)
	}
	if err := s.spawn(name, cmd); err != nil {
		return err
	}
	return s.awaitReady(ctx, name, at)
}

func (s *Stack) awaitReady(ctx context.Context, name Service, at site) error {
	svc := services[name]
	deadline := time.Now().Add(startTimeout)
	for {
		probeCtx, cancel := context.WithTimeout(ctx, 10*time.Second)
		err := svc.ready(probeCtx, at)
		cancel()
		switch {
		case !s.Running(name):
			return fmt.Errorf("%s stopped while starting%s", svc.title, logTail(s.LogFile(name)))
		case err == nil:
			return nil
		case time.Now().After(deadline):
			return fmt.Errorf("%s is not ready after %s: %w%s", svc.title, startTimeout, err, logTail(s.LogFile(name)))
		}
		if err := sleep(ctx, 2*pollInterval); err != nil {
			return fmt.Errorf("wait for %s: %w", svc.title, err)
		}
	}
}

// Launch starts one of the product's own programs beside the services, unless one of that name is running. env is its
// whole environment. It is attached if this Stack's last Up was.
func (s *Stack) Launch(ctx context.Context, program Service, argv, env []string) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if s.Running(program) {
		return nil
	}
	return s.spawn(program, command{argv: argv, env: env})
}

// Down stops the launched programs, then the services, and waits until all are gone. Data survives.
// Once ctx is done, what is left is killed instead of being given time to finish.
func (s *Stack) Down(ctx context.Context) error {
	if _, err := os.Stat(s.runDir()); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	unlock, err := s.lock(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	defer unlock()
	names, err := s.recorded()
	if err != nil {
		return err
	}
	programs := slices.DeleteFunc(names, func(name Service) bool { _, ok := services[name]; return ok })
	return errors.Join(
		s.stopAll(ctx, programs, programGrace),
		s.stop(ctx, SecondSolr, serviceGrace), // while the first node's ZooKeeper is still there
		s.stopAll(ctx, defaultServices, serviceGrace),
	)
}

// Kill ends a service or launched program with SIGKILL, as a crash would, and waits until it is gone.
func (s *Stack) Kill(name Service) error {
	return s.stop(context.Background(), name, 0)
}

func (s *Stack) stopAll(ctx context.Context, names []Service, grace time.Duration) error {
	var group errgroup.Group
	for _, name := range names {
		group.Go(func() error { return s.stop(ctx, name, grace) })
	}
	return group.Wait()
}

func (s *Stack) createHome() error {
	// A folder that already holds other things keeps its mode; what the stack puts there is private anyway.
	if entries, err := os.ReadDir(s.home); err == nil && len(entries) == 0 {
		if err := os.Chmod(s.home, 0o700); err != nil && !errors.Is(err, os.ErrPermission) {
			return fmt.Errorf("make the local stack's home private: %w", err)
		}
	}
	for _, dir := range []string{"run", "logs", "data"} {
		if err := os.MkdirAll(filepath.Join(s.home, dir), 0o700); err != nil {
			return fmt.Errorf("create the local stack's home: %w", err)
		}
	}
	return nil
}

func (s *Stack) runDir() string { return filepath.Join(s.home, "run") }

func (s *Stack) dataDir(name Service) string { return filepath.Join(s.home, "data", string(name)) }

func (s *Stack) lock(ctx context.Context) (unlock func(), err error) {
	return lockFile(ctx, filepath.Join(s.runDir(), "lock"), func() {})
}

// lockFile takes an exclusive lock, which the system releases if this process dies. It calls onWait if it has to wait.
func lockFile(ctx context.Context, path string, onWait func()) (unlock func(), err error) {
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		onWait()
		_, err = lock.TryLockContext(ctx, pollInterval)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Close() }, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
