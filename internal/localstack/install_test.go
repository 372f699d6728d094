package localstack

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// fakeManager notes its arguments, begins an install, and then behaves as $OUTCOME says.
const fakeManager = `#!/bin/sh
echo "$@" >> "$CALLS"
/bin/mkdir "$4" || exit 1
: > "$4/$OUTCOME"
case $OUTCOME in
fail) echo "no space left on device"; exit 1 ;;
hang) /bin/sleep 600 ;;
esac
`

// newInstaller has only the named package manager on PATH, and a release whose published checksum is that of summed.
func newInstaller(t *testing.T, manager, summed string) (in installer, calls func() []string) {
	t.Helper()
	bin := t.TempDir()
	if manager != "" {
		must(t, os.WriteFile(filepath.Join(bin, manager), []byte(fakeManager), 0o755))
	}
	t.Setenv("PATH", bin)
	t.Setenv("CALLS", filepath.Join(bin, "calls"))
	t.Setenv("OUTCOME", "succeed")
	release := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case summed == "":
			http.NotFound(w, r)
		case strings.HasSuffix(r.URL.Path, ".sha256"):
			fmt.Fprintf(w, "%x", sha256.Sum256([]byte(summed)))
		default:
			fmt.Fprint(w, fakeManager)
		}
	}))
	t.Cleanup(release.Close)
	return installer{cache: t.TempDir(), release: release.URL, report: newReporter(nil)}, func() []string {
		text, _ := os.ReadFile(filepath.Join(bin, "calls"))
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
}

func TestConcurrentInstallsRunThePackageManagerOnce(t *testing.T) {
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		in, calls := newInstaller(t, manager, "")
		var group errgroup.Group
		for range 3 {
			group.Go(func() error { _, err := in.install(t.Context()); return err })
		}
		must(t, group.Wait())
		got := calls()
		if len(got) != 1 || !strings.Contains(got[0], "--override-channels --channel conda-forge temporalio-cli=") {
			t.Errorf("%s was called with %q, want once and with conda-forge alone", manager, got)
		}
	}
}

func TestAFailedOrInterruptedInstallIsRedone(t *testing.T) {
	in, _ := newInstaller(t, "micromamba", "")
	t.Setenv("OUTCOME", "fail")
	_, err := in.install(t.Context())
	wantError(t, err, "no space left on device")

	t.Setenv("OUTCOME", "hang")
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { _, err := in.install(ctx); ended <- err }()
	eventually(t, "the install has begun", func() bool {
		begun, _ := filepath.Glob(filepath.Join(in.cache, "*", "hang"))
		return len(begun) > 0
	})
	interrupt()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatalf("interrupted install: %v", err)
	}

	t.Setenv("OUTCOME", "succeed")
	prefix, err := in.install(t.Context())
	must(t, err)
	if !exists(filepath.Join(prefix, "succeed")) || exists(filepath.Join(prefix, "hang")) {
		t.Error("the install was not redone from the start")
	}
}

func TestFetchedMicromambaRunsOnlyIfItsChecksumMatches(t *testing.T) {
	for _, tc := range []struct{ name, summed, refusal string }{
		{"match", fakeManager, ""},
		{"mismatch", "another program", "SHA-256"},
		{"no release", "", "404 Not Found"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			in, calls := newInstaller(t, "", tc.summed)
			_, err := in.install(t.Context())
			if tc.refusal == "" {
				must(t, err)
			} else {
				wantError(t, err, "no micromamba, mamba or conda is on PATH", tc.refusal)
			}
			want := tc.refusal == ""
			ran, kept := len(calls()) > 0, exists(filepath.Join(in.cache, "micromamba"))
			if ran != want || kept != want {
				t.Errorf("ran = %t and kept = %t, want %t", ran, kept, want)
			}
		})
	}
}
