package match

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARunOfFormat1KeepsItsKatakanaRule(t *testing.T) {
	var format1 aliases
	require.Equal(t, "インタフェス設計", format1.skillKey("インターフェイス設計"))
	require.Equal(t, []string{"ウェトレス"}, newWordReader(nil, &format1).readTitle("ウェイトレス"))
	require.Equal(t, []string{"バイオリン"}, newWordReader(nil, &format1).readTitle("ヴァイオリン"))
}
