package solr

import (
	"context"
	"encoding/json"
	"fmt"
)

// updateLogsKept is how many update logs Solr keeps at most, by default. Each holds documents as they were sent.
const updateLogsKept = 10

// Purge deletes a document, and makes Solr drop the files that still hold it or its earlier texts.
func (c *Client) Purge(ctx context.Context, num uint32) error {
	// A query reaches every shard, and each commit after one starts a new update log there.
	const command = `{"delete":{"query":"id:%s"},"commit":{"expungeDeletes":true}}`
	remove := json.RawMessage(fmt.Sprintf(command, documentID(num)))
	for range updateLogsKept + 2 {
		if err := c.update(ctx, remove); err != nil {
			return fmt.Errorf("purging a document: %w", err)
		}
	}
	return nil
}
