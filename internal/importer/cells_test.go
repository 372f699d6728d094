package importer

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPercentageInAWorkbookIsReadAsItIsShown(t *testing.T) {
	var cell input
	cell.Text, cell.Number = "50%", "0.5"
	require.Equal(t, "50%", cell.number())
}
