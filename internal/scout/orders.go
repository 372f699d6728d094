package scout

import "errors"

// ErrTemporalUntold reports an order that took effect in MySQL, though its slot's workflow could not be woken.
var ErrTemporalUntold = errors.New("the order stands, but Temporal could not be told")
