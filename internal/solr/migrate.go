package solr

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
)

var (
	//go:embed configset/schema.xml
	schemaXML string
	//go:embed configset/solrconfig.xml
	solrconfigXML string

	analysisVersion = fmt.Sprintf("%.6x", sha256.Sum256([]byte(analysisRules+schemaXML+solrconfigXML+loanwords)))
	textField       = "text_" + analysisVersion
)

// AnalysisVersion identifies the rules by which terms match text. Answers under different versions may differ.
func AnalysisVersion() string {
	return analysisVersion
}

// configPrefix marks the config sets, and so the collections, that are ours to replace.
func (c *Client) configPrefix() string {
	return c.collection + ".scoutmail."
}

func (c *Client) configName() string {
	return c.configPrefix() + analysisVersion
}

// Migrate creates the collection. One made with other analysis is made again, empty, for the next sync to fill.
func (c *Client) Migrate(ctx context.Context) error {
	found, err := c.currentConfig(ctx)
	if err != nil || found == c.configName() {
		return err
	}
	if err := c.uploadConfig(ctx); err != nil {
		return fmt.Errorf("uploading the config set: %w", err)
	}
	if found != "" {
		if err := c.admin(ctx, "collections", url.Values{"action": {"DELETE"}, "name": {c.collection}}); err != nil {
			return fmt.Errorf("deleting the outdated collection: %w", err)
		}
		if err := c.admin(ctx, "configs", url.Values{"action": {"DELETE"}, "name": {found}}); err != nil {
			return fmt.Errorf("deleting the outdated config set: %w", err)
		}
	}
	err = c.admin(ctx, "collections", url.Values{
		"action":                {"CREATE"},
		"name":                  {c.collection},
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
	found, err := c.currentConfig(ctx)
	switch {
	case err != nil:
		return err
	case found == "":
		return fmt.Errorf("solr has no collection %q: run `scoutmail migrate`", c.collection)
	case found != c.configName():
		return fmt.Errorf("solr collection %q was made with other text analysis: run `scoutmail migrate`", c.collection)
	}
	_, err = c.Fingerprint(ctx)
	return err
}

// currentConfig returns the name of the collection's config set, or "" if there is no collection.
func (c *Client) currentConfig(ctx context.Context) (string, error) {
	var reply struct {
		envelope
		Cluster *struct {
			Collections map[string]struct {
				ConfigName string `json:"configName"`
			} `json:"collections"`
		} `json:"cluster"`
	}
	err := c.do(ctx, request{
		path:    "/admin/collections",
		params:  url.Values{"action": {"CLUSTERSTATUS"}},
		timeout: queryTimeout,
		read:    func(body io.Reader) error { return decode(body, &reply) },
	})
	if err != nil {
		return "", err
	}
	if reply.Cluster == nil {
		return "", errors.New("solr did not describe its cluster")
	}
	collection, exists := reply.Cluster.Collections[c.collection]
	if exists && !strings.HasPrefix(collection.ConfigName, c.configPrefix()) {
		return "", fmt.Errorf("solr collection %q was not made by scoutmail (its config set is %q): "+
			"choose another name",
			c.collection, collection.ConfigName)
	}
	return collection.ConfigName, nil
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
