package scout

// Role says what a column does with a field: holds its value, or sets the other side's rule or preference on it.
type Role uint8

// The roles of a column.
const (
	Value Role = iota
	HasOne
	HasNone
	AtLeast
	AtMost
	Prefers
)

// roleOn is the prefix of a role's column and the kind of its condition, for the fields of one side.
type roleOn struct {
	prefix string
	kind   ConditionKind
}

var roles = [...]struct{ onCandidate, onJob roleOn }{
	HasOne:  {roleOn{"scout_", AnyOf}, roleOn{"accepted_", Accepts}},
	HasNone: {roleOn{"scout_not_", NoneOf}, roleOn{"refused_", Refuses}},
	AtLeast: {roleOn{"scout_min_", InRange}, roleOn{"accepted_min_", AcceptsAtLeast}},
	AtMost:  {roleOn{"scout_max_", InRange}, roleOn{"accepted_max_", AcceptsAtMost}},
	Prefers: {roleOn{prefix: "preferred_"}, roleOn{prefix: "wanted_"}},
}

// Column returns the name of the column that has this role for a field.
func (r Role) Column(d *Declaration) string {
	if d.Of == OfJob {
		return roles[r].onJob.prefix + d.Name
	}
	return roles[r].onCandidate.prefix + d.Name
}

// roleWith returns the role whose columns have a prefix.
func roleWith(prefix string) Role {
	for role, on := range roles {
		if prefix == on.onCandidate.prefix || prefix == on.onJob.prefix {
			return Role(role)
		}
	}
	return Value
}

// Roles returns the roles of the columns that a field gives to the other side.
func (d *Declaration) Roles() []Role {
	switch d.Type {
	case OwnLabel:
		return []Role{HasOne, HasNone, Prefers}
	case OwnLevel, OwnNumber:
		return []Role{HasOne, HasNone, AtLeast, AtMost, Prefers}
	}
	return nil
}

// Preference is a wish of one side about a field of the other. It only scores.
type Preference struct {
	// Name is that of the wish's column.
	Name string
	// About is the side that has the value. The other side's field is the list of what it prefers.
	About     Side
	Job       *Field[Job]
	Candidate *Field[Candidate]
}
