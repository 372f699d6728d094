package localstack

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

var packages = []string{"temporalio-cli=1.7", "mysql-server=8.4", "apache-solr=9.10.1", "openjdk=21", "mailpit=1.30"}

const micromambaRelease = "https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0"

var condaPlatforms = map[string]string{
	"linux/amd64":  "linux-64",
	"linux/arm64":  "linux-aarch64",
	"darwin/amd64": "osx-64",
	"darwin/arm64": "osx-arm64",
}

// installPrograms returns the folder of the programs, which all of a user's homes share.
func installPrograms(ctx context.Context, report reporter) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder for the local stack's programs: %w", err)
	}
	return installer{cache: filepath.Join(cache, "scoutmail"), release: micromambaRelease, report: report}.install(ctx)
}

type installer struct {
	cache   string
	release string // where to get micromamba if PATH has no package manager
	report  reporter
}

func (in installer) install(ctx context.Context) (string, error) {
	// Other pins get another folder, so that an upgrade never changes files under a running stack.
	pins := sha256.Sum256([]byte(strings.Join(packages, " ")))
	prefix := filepath.Join(in.cache, fmt.Sprintf("programs-%x", pins[:4]))
	// Programs have their path written into them, so they cannot be installed elsewhere and moved when complete.
	marker := filepath.Join(prefix, ".complete")
	if exists(marker) {
		return prefix, nil
	}
	if err := os.MkdirAll(in.cache, 0o755); err != nil {
		return "", fmt.Errorf("create a folder for the local stack's programs: %w", err)
	}
	unlock, err := lockFile(ctx, prefix+".lock", func() {
		in.report.line("Waiting for another process to install the programs")
	})
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(marker) {
		return prefix, nil
	}

	cmd, err := in.packageManager(ctx)
	if err != nil {
		return "", err
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", fmt.Errorf("clear an interrupted install: %w", err)
	}
	cmd.argv = append(cmd.argv, "create", "--yes", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge")
	cmd.argv = append(cmd.argv, packages...)
	in.report.line("Installing MySQL, Solr, Java, Temporal and Mailpit from conda-forge into %s "+
		"(1.8 GB, first time only)", prefix)
	if err := in.runShowingProgress(ctx, cmd, prefix+".log"); err != nil {
		return "", fmt.Errorf("install the local stack's programs: %w", err)
	}
	return prefix, os.WriteFile(marker, nil, 0o644)
}

func (in installer) runShowingProgress(ctx context.Context, cmd command, logFile string) error {
	began := time.Now()
	ended := make(chan error, 1)
	go func() { ended <- cmd.run(ctx, logFile) }()
	for {
		select {
		case err := <-ended:
			return err
		case <-time.After(10 * time.Second):
			in.report.line("Still installing after %s (details in %s)", time.Since(began).Round(time.Second), logFile)
		}
	}
}

func (in installer) packageManager(ctx context.Context) (command, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return command{argv: []string{path}}, nil
		}
	}
	path := filepath.Join(in.cache, "micromamba")
	if err := in.fetchMicromamba(ctx, path); err != nil {
		return command{}, fmt.Errorf(
			"no micromamba, mamba or conda is on PATH, and fetching micromamba failed: %w", err)
	}
	env := append(os.Environ(), "MAMBA_ROOT_PREFIX="+filepath.Join(in.cache, "mamba"))
	return command{argv: []string{path}, env: env}, nil
}

func (in installer) fetchMicromamba(ctx context.Context, path string) error {
	platform, ok := condaPlatforms[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return fmt.Errorf("the local stack does not run on %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	url := in.release + "/micromamba-" + platform
	in.report.line("Fetching %s", url)
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	published, err := fetch(ctx, http.MethodGet, url+".sha256", "")
	if err != nil {
		return err
	}
	program, err := fetch(ctx, http.MethodGet, url, "")
	if err != nil {
		return err
	}
	sum := sha256.Sum256(program)
	if got := hex.EncodeToString(sum[:]); !strings.HasPrefix(string(published), got) {
		return fmt.Errorf("the SHA-256 of %s is %s, but its makers published %.64q", url, got, published)
	}
	return os.WriteFile(path, program, 0o755)
}

// fetch returns the body of a 200 reply. A request body, if any, is JSON.
func fetch(ctx context.Context, method, url, body string) ([]byte, error) {
	const maxBytes = 100 << 20
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Close = true // an idle connection would hold up the server's shutdown
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s: %s", method, url, resp.Status)
	}
	return io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxBytes))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
