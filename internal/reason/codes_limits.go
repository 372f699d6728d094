package reason

// PlaceholderAddress is an address that more than Limit candidates have.
const PlaceholderAddress Code = "placeholder_address"
