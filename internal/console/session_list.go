package console

import (
	"context"
	"errors"

	"scoutmail/internal/reason"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sessions"
)

func (c *Console) sessionList(v *visit) (*page, error) {
	list, err := c.Store.Sessions.List(v.Context())
	return &page{template: "sessions", Tab: "audit", Title: v.t("staff.sessions"), Body: list}, err
}

func (c *Console) endSessions(v *visit) (*order, error) {
	account := v.Form.Get("account")
	return &order{
		Target: account, Back: "/sessions",
		carryOut: func(ctx context.Context, by audit.Staff) error {
			err := c.Store.Sessions.EndAll(ctx, by, account)
			if errors.Is(err, sessions.ErrNoSessions) {
				return conflict(reason.NoSessions)
			}
			return err
		},
	}, nil
}
