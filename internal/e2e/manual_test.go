package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func readFromRoot(t testing.TB, path string) string {
	text, err := os.ReadFile(root + "/" + path)
	must(t, err)
	return string(text)
}

// codeBlock is a block of the manual: its language, the file that its first line names if any, and its lines.
var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(?:# (/\\S+|\\S+\\.toml)\n)?(.*?)```")

// scriptOf turns the blocks of a page into a shell script, and a pattern of what it prints.
//
// An sh block is run. In a console block, the lines after "$ " are run, and the others are their output, in which
// "..." is any text. A block that names a file is added to that file. Other blocks are only for the reader.
func scriptOf(page string) (script, printed string) {
	script = "set -e\n"
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		switch language, file, lines := block[1], block[2], block[3]; {
		case file != "":
			script += fmt.Sprintf("cat >> %s <<'END'\n%sEND\n", file, lines)
		case language == "sh":
			script += lines
		case language == "console":
			for line := range strings.Lines(lines) {
				if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
					script += expectedStatus.ReplaceAllString(command, `status=0; $1 || status=$$?; [ $$status = $2 ]`)
				} else {
					printed += ".*" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), `\.\.\.`, ".*")
				}
			}
		}
	}
	return script, "(?s)" + printed
}

// expectedStatus is a command that the manual says will fail.
var expectedStatus = regexp.MustCompile(`(.*?) +# exits with (\d+)`)

// follow runs a part of the manual in one shell, checks the output that it shows, and returns all output.
// What it starts in the background runs until the test ends.
func (s *site) follow(page string) string {
	s.t.Helper()
	program, err := binary()
	must(s.t, err)
	// With a pipe in place of a file, Wait would wait for the background processes too.
	log, err := os.Create(filepath.Join(s.t.TempDir(), "printed"))
	must(s.t, err)
	defer log.Close()

	script, want := scriptOf(page)
	require.Contains(s.t, script, "scoutmail ", "this part of the manual has no command")
	shell := exec.CommandContext(s.t.Context(), "sh", "-c", script)
	shell.Dir, shell.Stdout, shell.Stderr = s.dir, log, log
	shell.Env = append(slices.Clone(s.env), "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"), "no_proxy=*")
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(s.t, shell.Start())
	if strings.Contains(script, " &\n") {
		s.t.Cleanup(func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) })
	}
	failure := shell.Wait()

	printed, err := os.ReadFile(log.Name())
	must(s.t, err)
	require.NoError(s.t, failure, "%s", printed)
	require.Regexp(s.t, want, string(printed))
	return string(printed)
}

// tutorialSteps returns the tutorial from one numbered step to another, both included.
func tutorialSteps(t testing.TB, first, last int) string {
	_, steps, found := strings.Cut(readFromRoot(t, "docs/tutorial.md"), fmt.Sprintf("\n## %d. ", first))
	require.True(t, found, "the tutorial has no step %d", first)
	steps, _, _ = strings.Cut(steps, fmt.Sprintf("\n## %d. ", last+1))
	return steps
}

// copyExamples gives the site's folder the examples that a clone has.
func (s *site) copyExamples() {
	must(s.t, os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS(root+"/examples")))
}
