package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"scoutmail/internal/config"
	"scoutmail/internal/scout"
)

func aliasesOf(t *testing.T, content string) (scout.AliasGroups, error) {
	s := config.New()
	s.Match.AliasesFile = filepath.Join(t.TempDir(), "aliases.txt")
	if err := os.WriteFile(s.Match.AliasesFile, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	err := s.Validate()
	return s.MatchSettings().Aliases, err
}

func TestAliasFilesAreReadAsPeopleSaveThem(t *testing.T) {
	want := scout.AliasGroups{{"c#", "c sharp", "cs"}}
	for _, content := range []string{
		"C#, C Sharp, CS",
		"\ufeff# ours\r\n\r\n\"C#\";\"C  Sharp\";;\r\n;;\r\nＣＳ、c sharp\r\n",
		"\xff\xfe" + strings.Join(strings.Split("c#\tc sharp\tcs\n", ""), "\x00") + "\x00",
	} {
		if got, err := aliasesOf(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %q, %v", content, got, err)
		}
	}
}

func TestBadAliasFilesNameTheirCause(t *testing.T) {
	var chain string
	for n := range scout.MaxAliasGroup {
		chain += fmt.Sprintf("n%d, n%d\n", n, n+1)
	}
	for content, cause := range map[string]string{
		"a, b\nk8s kubernetes": "line 2", "a => b, c": "has an =", "a, *": "no letter", "\x89\x63, b": "not UTF-8",
		chain:                            "21 names",
		"a, " + strings.Repeat("b", 101): "longer than", strings.Repeat("a, b\n", 30_000): "larger than 128 KiB",
	} {
		if _, err := aliasesOf(t, content); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
