package reason

// Why a member of staff may not open a page.
const (
	NeedsRole Code = "needs_role"
)
