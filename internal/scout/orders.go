package scout

import "errors"

// ErrTemporalUntold reports an order that took effect in MySQL, though its slot's workflow could not be woken.
var ErrTemporalUntold = errors.New("the order stands, but Temporal could not be told")

// ErrUnchanged reports an order that found everything as it would leave it. It is not logged, and is no failure.
var ErrUnchanged = errors.New("it was so already")
