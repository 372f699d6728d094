package solr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Each analysis has a collection of its own, so that an upgrade can fill the new one while the old one answers. It has
// the configured name if that was free, and otherwise that name with the analysis version after it.

// collection is one of ours, and the config set that it was made from.
type collection struct{ name, config string }

// collections are all of ours that Solr has.
type collections struct {
	// current has this release's analysis. Its name is "" if there is none.
	current  collection
	outdated []collection
}

// configPrefix marks the config sets, and so the collections, that are ours to replace.
func (c *Client) configPrefix() string { return c.collection + ".scoutmail." }

func (c *Client) configName() string { return c.configPrefix() + analysisVersion }

func (c *Client) secondName(version string) string { return c.collection + "_" + version }

// Collection returns the name of the collection in use. It is certain after Ping or Migrate.
func (c *Client) Collection() string {
	if name := c.inUse.Load(); name != nil {
		return *name
	}
	return c.collection
}

// listCollections also notes which collection to use from now on.
func (c *Client) listCollections(ctx context.Context) (collections, error) {
	configs, err := c.configOfEachCollection(ctx)
	if err != nil {
		return collections{}, err
	}
	var found collections
	for name, config := range configs {
		version, ours := strings.CutPrefix(config, c.configPrefix())
		switch {
		case !ours && name == c.collection:
			return collections{}, fmt.Errorf("solr collection %q was not made by scoutmail (its config set is %q): "+
				"choose another name", name, config)
		case !ours || name != c.collection && name != c.secondName(version):
			continue
		case version == analysisVersion:
			found.current = collection{name, config}
			c.inUse.Store(&name)
		default:
			found.outdated = append(found.outdated, collection{name, config})
		}
	}
	return found, nil
}

func (c *Client) configOfEachCollection(ctx context.Context) (map[string]string, error) {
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
		return nil, err
	}
	if reply.Cluster == nil {
		return nil, errors.New("solr did not describe its cluster")
	}
	configs := map[string]string{}
	for name, described := range reply.Cluster.Collections {
		configs[name] = described.ConfigName
	}
	return configs, nil
}

// query sends a request to the current collection's search handler. An outdated collection refuses our text field, and
// a dropped one is not found. The client then looks for the current one.
func (c *Client) query(ctx context.Context, req request) error {
	tried := c.Collection()
	req.path = "/" + tried + "/select"
	err := c.do(ctx, req)
	if !hasStatus(err, http.StatusBadRequest) && !hasStatus(err, http.StatusNotFound) {
		return err
	}
	if _, listErr := c.listCollections(ctx); listErr != nil || c.Collection() == tried {
		return err
	}
	req.path = "/" + c.Collection() + "/select"
	return c.do(ctx, req)
}

// Outdated returns the names of the collections that earlier releases left.
func (c *Client) Outdated(ctx context.Context) ([]string, error) {
	found, err := c.listCollections(ctx)
	var names []string
	for _, old := range found.outdated {
		names = append(names, old.name)
	}
	return names, err
}

// DropOutdated deletes the collections that earlier releases left. No match of such a release may be running.
func (c *Client) DropOutdated(ctx context.Context) error {
	found, err := c.listCollections(ctx)
	if err != nil || found.current.name == "" || len(found.outdated) == 0 {
		return err
	}
	// An older worker that erased someone meanwhile knew only its own collection. Their document has since been
	// deleted from this one, but is still in its files.
	if err := c.purge(ctx, found.current.name, []string{"none"}); err != nil {
		return err
	}
	for _, old := range found.outdated {
		if err := c.admin(ctx, "collections", url.Values{"action": {"DELETE"}, "name": {old.name}}); err != nil {
			return fmt.Errorf("deleting the outdated collection %s: %w", old.name, err)
		}
		if err := c.admin(ctx, "configs", url.Values{"action": {"DELETE"}, "name": {old.config}}); err != nil {
			return fmt.Errorf("deleting the outdated config set %s: %w", old.config, err)
		}
	}
	return nil
}
