package reason

// BadPeriod refuses the dates that results were asked for.
const BadPeriod Code = "bad_period"
