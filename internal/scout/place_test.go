package scout

import "testing"

func TestPlace(t *testing.T) {
	for label, want := range map[string]string{
		"東京": "東京都", " ＴＯＫＹＯ ": "東京都", "JP-13": "東京都", "Tōkyō-to": "東京都", "京都": "京都府", "Osaka Prefecture": "大阪府",
		"Hokkaido": "北海道", "jp-47": "沖縄県", "Remote": "remote", "東京23区": "東京23区", "JP-48": "jp-48",
	} {
		if got := Place(label); got != want {
			t.Errorf("Place(%q) = %q, want %q", label, got, want)
		}
	}
	if got := PlaceName("神奈川", English) + " " + PlaceName("Remote", English); got != "Kanagawa Remote" {
		t.Errorf("in English: %q", got)
	}
}
