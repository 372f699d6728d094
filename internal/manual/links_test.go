package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	tree = os.DirFS("../..")

	fencedBlock = regexp.MustCompile("(?s)```.*?```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	// namedPage is how code, comments and configuration name a page.
	namedPage = regexp.MustCompile(`\b(?:docs/[\w-]+|README|CONTRIBUTING|CHANGELOG)\.md(?:#[\w-]+)?`)
	// textFiles are the extensions of the files that may name a page.
	textFiles = []string{"", ".go", ".html", ".md", ".sql", ".tmpl", ".toml", ".yml"}
)

func read(t *testing.T, name string) string {
	text, err := fs.ReadFile(tree, name)
	require.NoError(t, err)
	return string(text)
}

// withoutCode leaves out a page's blocks of code, whose comments would look like headings.
func withoutCode(page string) string { return fencedBlock.ReplaceAllString(page, "") }

// targetsOf returns the files and anchors that a file refers to, from the root of the tree.
func targetsOf(t *testing.T, name string) (targets []string) {
	text := read(t, name)
	if path.Ext(name) != ".md" {
		for line := range strings.Lines(text) {
			if strings.Contains(line, ".md") { // This is much quicker than the pattern.
				targets = append(targets, namedPage.FindAllString(line, -1)...)
			}
		}
		return targets
	}
	for _, found := range link.FindAllStringSubmatch(withoutCode(text), -1) {
		if strings.HasPrefix(found[1], "#") {
			targets = append(targets, name+found[1])
		} else {
			targets = append(targets, path.Join(path.Dir(name), found[1]))
		}
	}
	return targets
}

func exists(t *testing.T, target string) bool {
	file, fragment, hasFragment := strings.Cut(target, "#")
	if _, err := fs.Stat(tree, file); err != nil || !hasFragment {
		return err == nil
	}
	headings := heading.FindAllStringSubmatch(withoutCode(read(t, file)), -1)
	return slices.ContainsFunc(headings, func(found []string) bool { return anchor(found[1]) == fragment })
}

func TestEveryLinkAndEveryPageThatCodeNamesExists(t *testing.T) {
	checked := 0
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "dist", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !slices.Contains(textFiles, path.Ext(name)):
			return nil
		}
		for _, target := range targetsOf(t, name) {
			checked++
			assert.True(t, exists(t, target), "%s refers to %s, which does not exist", name, target)
		}
		return nil
	})
	require.NoError(t, err)
	require.NotZero(t, checked)
}

func TestTheIndexListsEveryPage(t *testing.T) {
	const index = "docs/README.md"
	pages, err := fs.Glob(tree, "docs/*.md")
	require.NoError(t, err)
	require.Subset(t, append(targetsOf(t, index), index), pages)
}
