package storetest

import (
	"context"

	"scoutmail/internal/store"
	"scoutmail/internal/store/retention"
)

// BeginForgetting stops one candidate's mail, and leaves their data for an erasure.
func BeginForgetting(ctx context.Context, db *store.Store, actor, id string) (retention.Forgetting, error) {
	all, err := db.Retention.BeginForgetting(ctx, actor, []string{id})
	if err != nil {
		return retention.Forgetting{}, err
	}
	return all[0], all[0].Err
}
