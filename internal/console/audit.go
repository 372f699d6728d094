package console

const shownAuditEntries = 200

func (c *Console) audit(v *visit) (*page, error) {
	entries, err := c.Store.Audit.Recent(v.Context(), shownAuditEntries)
	return &page{template: "audit", Tab: "audit", Title: v.t("nav.audit"), Body: entries}, err
}
