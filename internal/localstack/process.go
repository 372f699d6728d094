package localstack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// process is the content of a pid file. Pids are reused, so it also holds when the process started.
type process struct {
	PID   int    `json:"pid"`
	Birth string `json:"birth"`
}

func (p process) alive() bool {
	birth, ok := birthOf(p.PID)
	return ok && birth == p.Birth
}

// signal reaches the process and its helpers: it leads a process group of its own.
func (p process) signal(sig syscall.Signal) error {
	if !p.alive() {
		return nil
	}
	if err := syscall.Kill(-p.PID, sig); err != nil && p.alive() {
		return err
	}
	return nil
}

func (p process) awaitExit(ctx context.Context, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for p.alive() {
		if sleep(ctx, pollInterval/2) != nil {
			return false
		}
	}
	return true
}

type command struct {
	argv, env []string
	dir       string
}

// watchdog runs "$@" beside a watcher that kills their process group when the pipe on descriptor 3 closes, which the
// system does however the process at its other end dies. Unlike a parent-death signal, this works on macOS, covers
// grandchildren, and does not depend on the life of one thread.
const watchdog = `(trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`

// start runs the command in a session of its own, out of reach of the terminal's Ctrl-C, with its output in logFile.
// The channel yields how it ended.
func (c command) start(logFile string, attached bool) (process, <-chan error, error) {
	out, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return process{}, nil, err
	}
	defer out.Close()
	watched, held, err := os.Pipe()
	if err != nil {
		return process{}, nil, err
	}
	defer watched.Close()

	cmd := exec.Command(c.argv[0], c.argv[1:]...)
	if attached {
		cmd = exec.Command("/bin/sh", append([]string{"-c", watchdog, "sh"}, c.argv...)...)
		cmd.ExtraFiles = []*os.File{watched}
	}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, c.env, out, out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		held.Close()
		return process{}, nil, err
	}
	p := process{PID: cmd.Process.Pid}
	p.Birth, _ = birthOf(p.PID) // before Wait, while the pid cannot be anyone else's
	ended := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		held.Close()
		ended <- err
	}()
	return p, ended, nil
}

// run runs the command to its end. It outlives neither ctx nor this process.
func (c command) run(ctx context.Context, logFile string) error {
	p, ended, err := c.start(logFile, true)
	if err != nil {
		return err
	}
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s: %w%s", filepath.Base(c.argv[0]), err, logTail(logFile))
		}
		return nil
	case <-ctx.Done():
		if err := p.signal(syscall.SIGKILL); err != nil {
			return err
		}
		return errors.Join(ctx.Err(), <-ended)
	}
}

func (s *Stack) pidFile(name Service) string { return filepath.Join(s.runDir(), string(name)+".pid") }

// recorded lists all that have a pid file, running or not.
func (s *Stack) recorded() ([]Service, error) {
	entries, err := os.ReadDir(s.runDir())
	var names []Service
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".pid"); ok {
			names = append(names, Service(name))
		}
	}
	return names, err
}

func (s *Stack) find(name Service) (p process, running bool) {
	text, err := os.ReadFile(s.pidFile(name))
	if err != nil || json.Unmarshal(text, &p) != nil {
		return p, false
	}
	return p, p.alive()
}

// PID returns the process id that a service or launched program was started with, or 0.
func (s *Stack) PID(name Service) int {
	p, _ := s.find(name)
	return p.PID
}

// Running reports whether the process of a service or launched program exists.
func (s *Stack) Running(name Service) bool {
	_, running := s.find(name)
	return running
}

func (s *Stack) spawn(name Service, cmd command) error {
	// The last log may say why the process had to be started again.
	if err := os.Rename(s.LogFile(name), s.LogFile(name)+".1"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	p, _, err := cmd.start(s.LogFile(name), s.attached.Load())
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	if err := writeJSON(s.pidFile(name), p); err != nil {
		return errors.Join(fmt.Errorf("start %s: %w", name, err), p.signal(syscall.SIGKILL))
	}
	return nil
}

// stop asks a process to end, and kills it after grace. Its pid file stays: a stale one is harmless, and removing it
// could race with a restart.
func (s *Stack) stop(ctx context.Context, name Service, grace time.Duration) error {
	p, running := s.find(name)
	if !running {
		return nil
	}
	if grace > 0 && p.signal(syscall.SIGTERM) == nil && p.awaitExit(ctx, grace) {
		return nil
	}
	if err := p.signal(syscall.SIGKILL); err != nil {
		return fmt.Errorf("stop %s (pid %d): %w", name, p.PID, err)
	}
	if !p.awaitExit(context.WithoutCancel(ctx), time.Minute) {
		return fmt.Errorf("%s (pid %d) is still there a minute after SIGKILL", name, p.PID)
	}
	return nil
}
