package solr

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// updateLogsKept is how many update logs Solr keeps at most, by default. Each holds documents as they were sent.
const updateLogsKept = 10

// Purge deletes documents from the current collection and any outdated one, and makes Solr drop the files that still
// hold them or their earlier texts.
func (c *Client) Purge(ctx context.Context, nums ...uint32) error {
	ids := make([]string, len(nums))
	for i, num := range nums {
		ids[i] = documentID(num)
	}
	found, err := c.listCollections(ctx)
	if err != nil {
		return err
	}
	for _, old := range found.outdated {
		if err := c.purge(ctx, old.name, ids); err != nil {
			return err
		}
	}
	return c.purge(ctx, c.Collection(), ids)
}

func (c *Client) purge(ctx context.Context, collection string, ids []string) error {
	// A query reaches every shard, and each commit after one starts a new update log there.
	const command = `{"delete":{"query":"{!terms f=id}%s"},"commit":{"expungeDeletes":true}}`
	remove := json.RawMessage(fmt.Sprintf(command, strings.Join(ids, ",")))
	for range updateLogsKept + 2 {
		if err := c.updateIn(ctx, collection, remove); err != nil {
			return fmt.Errorf("purging a document: %w", err)
		}
	}
	return nil
}
