package importer

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASpoolLeavesNothingReadable(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var s spool[string]
	defer s.close()
	text := func(i int) string { return fmt.Sprint(i, strings.Repeat("secret", 1000)) }
	const values = 5000
	for i := range values {
		require.NoError(t, s.add(new(text(i))))
	}
	require.Less(t, s.newest.Len(), spoolMemory)
	names, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, names)
	written, err := io.ReadAll(io.NewSectionReader(s.file, 0, spoolMemory))
	require.NoError(t, err)
	require.Len(t, written, spoolMemory)
	require.False(t, bytes.Contains(written, []byte("secret")))

	read := 0
	require.NoError(t, s.drain(func(batch []*string) error {
		require.Less(t, len(batch), batchRows)
		for _, value := range batch {
			require.Equal(t, text(read), *value)
			read++
		}
		return nil
	}))
	require.Equal(t, values, read)
}
