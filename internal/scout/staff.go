package scout

// StaffRoles are the roles that a person can have, least first.
var StaffRoles = []Access{Viewer, Support, Operator}
