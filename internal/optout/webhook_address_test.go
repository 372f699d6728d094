package optout

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEventsAddressIsReadAsAnImportReadsIt(t *testing.T) {
	n, err := readEvent([]byte(`{"type": "complaint", "email": "Ann <ANN＠a.example.>"}`))
	require.NoError(t, err)
	require.Equal(t, "ann@a.example", n.Recipient)
}
