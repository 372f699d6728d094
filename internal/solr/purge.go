package solr

import (
	"context"
	"encoding/json"
	"fmt"
)

// updateLogsKept is how many update logs Solr keeps at most, by default. Each holds documents as they were sent.
const updateLogsKept = 10

// Purge deletes a document from the current collection and any outdated one, and makes Solr drop the files that still
// hold it or its earlier texts.
func (c *Client) Purge(ctx context.Context, num uint32) error {
	found, err := c.listCollections(ctx)
	if err != nil {
		return err
	}
	for _, old := range found.outdated {
		if err := c.purge(ctx, old.name, documentID(num)); err != nil {
			return err
		}
	}
	return c.purge(ctx, c.Collection(), documentID(num))
}

func (c *Client) purge(ctx context.Context, collection, id string) error {
	// A query reaches every shard, and each commit after one starts a new update log there.
	const command = `{"delete":{"query":"id:%s"},"commit":{"expungeDeletes":true}}`
	remove := json.RawMessage(fmt.Sprintf(command, id))
	for range updateLogsKept + 2 {
		if err := c.updateIn(ctx, collection, remove); err != nil {
			return fmt.Errorf("purging a document: %w", err)
		}
	}
	return nil
}
