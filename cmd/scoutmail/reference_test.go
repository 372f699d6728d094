package main

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/api"
	"scoutmail/internal/config"
	"scoutmail/internal/manual"
)

//go:generate go test -run TestTheReferencesAreCurrent -update

var update = flag.Bool("update", false, "write the generated pages of docs/")

func TestTheReferencesAreCurrent(t *testing.T) {
	settings := config.New()
	root, _ := (&app{settings: settings}).rootCommand()
	pages, err := manual.References(manual.Sources{Settings: settings, Root: root, API: api.Specification()})
	require.NoError(t, err)
	for _, page := range pages {
		path := "../../docs/" + page.Name
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(page.Text), 0o644))
		}
		stored, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, page.Text, string(stored), "docs/%s is stale: run `go generate ./cmd/scoutmail`", page.Name)
	}
}
