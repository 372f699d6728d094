package solr

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/keyword"
)

var (
	//go:embed configset/schema.xml
	schemaXML string
	//go:embed configset/solrconfig.xml
	solrconfigXML string

	analysisVersion = fmt.Sprintf("%.6x", sha256.Sum256([]byte(keyword.Version()+schemaXML+solrconfigXML)))
	textField       = "text_" + analysisVersion
)

// AnalysisVersion identifies the rules by which terms match text. Answers under different versions may differ.
func AnalysisVersion() string {
	return analysisVersion
}

// Migrate creates the collection, empty. One that was made with other analysis stays beside it, until DropOutdated.
func (c *Client) Migrate(ctx context.Context) error {
	found, err := c.listCollections(ctx)
	if err != nil || found.current.name != "" {
		return err
	}
	if err := c.uploadConfig(ctx); err != nil {
		return fmt.Errorf("uploading the config set: %w", err)
	}
	name := c.collection
	if slices.ContainsFunc(found.outdated, func(old collection) bool { return old.name == name }) {
		name = c.secondName(analysisVersion)
	}
	c.inUse.Store(&name)
	err = c.admin(ctx, "collections", url.Values{
		"action":                {"CREATE"},
		"name":                  {name},
		"collection.configName": {c.configName()},
		"numShards":             {strconv.Itoa(c.shards)},
		"replicationFactor":     {strconv.Itoa(c.replicas)},
		"waitForFinalState":     {"true"},
	})
	// Another process may have created it first.
	if err != nil && c.Ping(ctx) != nil {
		return fmt.Errorf("creating the collection: %w", err)
	}
	return nil
}

// Ping checks that the collection is there, has the current analysis, and answers from every shard.
func (c *Client) Ping(ctx context.Context) error {
	found, err := c.listCollections(ctx)
	switch {
	case err != nil:
		return err
	case found.current.name == "" && len(found.outdated) == 0:
		return fmt.Errorf("solr has no collection %q: run `scoutmail migrate`", c.collection)
	case found.current.name == "":
		return fmt.Errorf("solr collection %q was made with other text analysis: run `scoutmail migrate`", c.collection)
	}
	_, err = c.Fingerprint(ctx)
	return err
}

func (c *Client) uploadConfig(ctx context.Context) error {
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"schema.xml":     strings.Replace(schemaXML, "TEXT_FIELD", textField, 1),
		"solrconfig.xml": solrconfigXML,
	} {
		file, err := files.Create(name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, content); err != nil {
			return err
		}
	}
	if err := files.Close(); err != nil {
		return err
	}
	return c.do(ctx, request{
		path:        "/admin/configs",
		params:      url.Values{"action": {"UPLOAD"}, "name": {c.configName()}, "overwrite": {"true"}},
		body:        archive.Bytes(),
		contentType: "application/octet-stream",
		timeout:     queryTimeout,
		read:        acknowledged,
	})
}

func (c *Client) admin(ctx context.Context, api string, params url.Values) error {
	return c.do(ctx, request{path: "/admin/" + api, params: params, timeout: bulkTimeout, read: acknowledged})
}
