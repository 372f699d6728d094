package reason

// Why a block or a hold cannot be lifted.
const (
	NothingToLift Code = "nothing_to_lift"
)
