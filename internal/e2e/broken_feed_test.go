package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABrokenFeedIsRefusedAcceptedAndUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	file := func(name, blocks string) string {
		text := "id,email,blocked_companies\n"
		for i := range 20 {
			text += fmt.Sprintf("c%d,c%d@mail.example,%s\n", i, i, blocks)
		}
		return s.write(name, text)
	}
	good, broken := file("good.csv", "co"), file("broken.csv", "")
	s.ok("import", "candidates", good)
	const cause = "20 of the 20 candidates with blocked_companies would lose a block"
	s.fails(1, cause, "import", "candidates", "--dry-run", broken)
	s.fails(1, cause, "import", "candidates", broken)
	require.Contains(t, s.ok("import", "candidates", "--force", broken), "20 updated")

	list := strings.Split(s.ok("import", "list"), "\n")
	require.Regexp(t, `^3 .* done .* forced: `+cause, list[1])
	require.Regexp(t, `^2 .* refused .* `+cause, list[2])
	s.fails(1, "undo that one first", "import", "undo", "1")
	s.fails(2, "number of an import", "import", "undo", "last")
	require.Contains(t, s.ok("import", "undo", "3"), "20 restored")
	require.Contains(t, s.ok("import", "candidates", good), "20 unchanged")
}
