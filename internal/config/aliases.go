package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"scoutmail/internal/scout"
)

// readAliases also makes the path absolute, for child processes that start in another folder.
func (m *Match) readAliases() (err error) {
	if m.AliasesFile == "" {
		return nil
	}
	if m.AliasesFile, err = filepath.Abs(m.AliasesFile); err != nil {
		return fmt.Errorf("aliases_file: %w", err)
	}
	file, err := os.Open(m.AliasesFile)
	if err != nil {
		return fmt.Errorf("aliases_file: %w", err)
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, scout.MaxAliasBytes+1))
	if err != nil {
		return fmt.Errorf("aliases_file: %w", err)
	}
	if len(text) > scout.MaxAliasBytes {
		return fmt.Errorf("aliases_file: %s is larger than %d KiB", m.AliasesFile, scout.MaxAliasBytes>>10)
	}
	if m.Aliases, err = scout.ParseAliases(string(text)); err != nil {
		return fmt.Errorf("aliases_file: %s: %w", m.AliasesFile, err)
	}
	return nil
}
