package reason

// Why the console refuses a member of staff.
const (
	NeedsRole  Code = "needs_role"
	NoSessions Code = "no_sessions"
	// FailedUnquoted stands for ServiceFailed where the visitor may not see personal data, which an error may quote.
	FailedUnquoted Code = "failed_unquoted"
)
