package scout

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Catalogue is the built-in fields and conditions, followed by those that a platform has declared. It never changes.
type Catalogue struct {
	// Declarations and LabelRows are what the platform imported.
	Declarations []Declaration
	LabelRows    []Label

	Candidates Fields[Candidate]
	Jobs       Fields[Job]
	// Conditions are in the order in which they are applied and explained.
	Conditions  []*Condition
	Preferences []*Preference

	labels map[string]*Labels
}

// BuiltIn is the catalogue of a platform that has declared nothing. With no input, NewCatalogue cannot fail.
var BuiltIn, _ = NewCatalogue(nil, nil)

// labelledFields are the built-in fields that can have a list of labels.
var labelledFields = []string{"occupations", "industries", "skills", "locations"}

// sharedFields are the built-in label fields that have all the rules of a declared one. Declaring one of them only
// sets its titles and its Blank.
var sharedFields = []string{"occupations", "industries"}

// IsBuiltIn reports whether the declaration only amends a built-in field.
func (d *Declaration) IsBuiltIn() bool { return slices.Contains(sharedFields, d.Name) }

var ownFieldTypes = map[OwnType]FieldType{
	OwnLabel: TypeLabels, OwnLevel: TypeLevel, OwnNumber: TypeNumber, OwnText: TypeNote,
}

// NewCatalogue extends the built-in fields. It refuses names that clash and labels that do not form a hierarchy.
func NewCatalogue(declarations []Declaration, labels []Label) (*Catalogue, error) {
	if len(declarations) > MaxOwnFields {
		return nil, fmt.Errorf("there can be at most %d fields", MaxOwnFields)
	}
	c := &Catalogue{Declarations: declarations, LabelRows: labels}
	if err := c.indexLabels(); err != nil {
		return nil, err
	}
	c.Candidates, c.Jobs = withLabels(c, CandidateFields), withLabels(c, JobFields)
	for _, builtIn := range FieldConditions {
		condition := *builtIn
		condition.Candidate = c.Candidates.copyOf(builtIn.Candidate)
		condition.Job = c.Jobs.copyOf(builtIn.Job)
		condition.Min, condition.Max = c.Jobs.copyOf(builtIn.Min), c.Jobs.copyOf(builtIn.Max)
		c.Conditions = append(c.Conditions, &condition)
	}
	for _, name := range sharedFields {
		c.addRules(&Declaration{Name: name, Of: OfCandidate, Type: OwnLabel})
		c.addRules(&Declaration{Name: name, Of: OfJob, Type: OwnLabel})
	}
	candidates := newSide(&c.Candidates, candidateOwn)
	jobs := newSide(&c.Jobs, jobOwn)
	for i := range declarations {
		if err := c.declare(&declarations[i], candidates, jobs); err != nil {
			return nil, fmt.Errorf("field %s: %w", declarations[i].Name, err)
		}
	}
	// Keywords cost the most to apply, so they stay last.
	i := slices.IndexFunc(c.Conditions, func(c *Condition) bool { return c.Kind == HasKeywords })
	c.Conditions = slices.Concat(c.Conditions[:i], c.Conditions[i+1:], c.Conditions[i:i+1])
	return c, nil
}

// Labels returns the list of a field's labels, which is nil if it has none.
func (c *Catalogue) Labels(field string) *Labels { return c.labels[field] }

// Condition returns the condition with a name, or nil.
func (c *Catalogue) Condition(name string) *Condition {
	if i := slices.IndexFunc(c.Conditions, func(c *Condition) bool { return c.Name == name }); i >= 0 {
		return c.Conditions[i]
	}
	return nil
}

// TakesLabels reports whether a field with this name can have a list of labels.
func (c *Catalogue) TakesLabels(field string) bool {
	return slices.Contains(labelledFields, field) || slices.ContainsFunc(c.Declarations, func(d Declaration) bool {
		return d.Name == field && (d.Type == OwnLabel || d.Type == OwnLevel)
	})
}

func (c *Catalogue) indexLabels() (err error) {
	if len(c.LabelRows) > MaxLabels {
		return fmt.Errorf("there can be at most %d labels", MaxLabels)
	}
	byField := map[string][]*Label{}
	for i, label := range c.LabelRows {
		byField[label.Field] = append(byField[label.Field], &c.LabelRows[i])
	}
	c.labels = map[string]*Labels{}
	for _, field := range slices.Sorted(maps.Keys(byField)) {
		if c.labels[field], err = newLabels(byField[field]); err != nil {
			return fmt.Errorf("labels of %s: %w", field, err)
		}
	}
	return nil
}

// withLabels returns copies of built-in fields that know their lists of labels.
func withLabels[R any](c *Catalogue, builtIn Fields[R]) Fields[R] {
	fields := make(Fields[R], len(builtIn))
	for i, f := range builtIn {
		fields[i] = new(*f)
		for _, subject := range labelledFields {
			if prefix, found := strings.CutSuffix(f.Name, subject); found {
				fields[i].Subject, fields[i].Role, fields[i].Labels = subject, roleWith(prefix), c.labels[subject]
			}
		}
	}
	return fields
}

func (fields Fields[R]) copyOf(f *Field[R]) *Field[R] {
	if f == nil {
		return nil
	}
	return fields.Named(f.Name)
}

// declare adds a field's column to its own side, and the columns of its rules to the other.
func (c *Catalogue) declare(d *Declaration, candidates side[Candidate], jobs side[Job]) error {
	if d.IsBuiltIn() {
		return c.amend(d)
	}
	var err error
	if d.Of == OfCandidate {
		err = addColumns(d, c.labels[d.Name], candidates, jobs)
	} else {
		err = addColumns(d, c.labels[d.Name], jobs, candidates)
	}
	if err == nil {
		c.addRules(d)
	}
	return err
}

// amend gives one of the sharedFields the titles and the Blank of its declaration.
func (c *Catalogue) amend(d *Declaration) error {
	if d.Type != OwnLabel {
		return fmt.Errorf("it is built in, and its type is %s", OwnLabel)
	}
	c.Condition(HasOne.Column(d)).BlankPasses = d.BlankPasses()
	if d.Of == OfCandidate {
		c.Candidates.Named(d.Name).Declared = d
	} else {
		c.Jobs.Named(d.Name).Declared = d
	}
	return nil
}

// ownMembers are the two members of a record that hold its own columns.
type ownMembers[R any] struct{ values, rules func(*R) *OwnValues }

var (
	candidateOwn = ownMembers[Candidate]{
		values: func(c *Candidate) *OwnValues { return &c.Own },
		rules:  func(c *Candidate) *OwnValues { return &c.OwnRules },
	}
	jobOwn = ownMembers[Job]{
		values: func(j *Job) *OwnValues { return &j.Own },
		rules:  func(j *Job) *OwnValues { return &j.OwnRules },
	}
)

// side is the fields of one kind of record while a catalogue is made.
type side[R any] struct {
	fields  *Fields[R]
	members ownMembers[R]
	// taken has the column that each name or alias stands for, by its ColumnKey.
	taken map[string]string
}

func newSide[R any](fields *Fields[R], members ownMembers[R]) side[R] {
	s := side[R]{fields: fields, members: members, taken: map[string]string{}}
	for _, f := range *fields {
		for name := range strings.FieldsSeq(f.Name + " " + f.Aliases) {
			s.taken[ColumnKey(name)] = f.Name
		}
	}
	return s
}

func addColumns[Own, Other any](d *Declaration, labels *Labels, own side[Own], other side[Other]) error {
	if err := own.add(ownField(d, labels, Value, own.members)); err != nil {
		return err
	}
	for _, role := range d.Roles() {
		if err := other.add(ownField(d, labels, role, other.members)); err != nil {
			return err
		}
	}
	return nil
}

func ownField[R any](d *Declaration, labels *Labels, role Role, members ownMembers[R]) *Field[R] {
	f := &Field[R]{Name: role.Column(d), Type: ownFieldTypes[d.Type], Subject: d.Name, Role: role, Declared: d}
	if d.Type == OwnLabel || d.Type == OwnLevel {
		f.Labels = labels
	}
	if role == HasOne || role == HasNone || role == Prefers {
		f.Type = TypeLabels
	}
	if role == Value || role == Prefers {
		f.At = OwnAt[R]{Column: f.Name, In: members.values}
	} else {
		f.At, f.LimitsMail = OwnAt[R]{Column: f.Name, In: members.rules}, true
	}
	return f
}

// add appends a column, unless a file could not tell it from another.
func (s side[R]) add(f *Field[R]) error {
	if other, isTaken := s.taken[ColumnKey(f.Name)]; isTaken {
		return fmt.Errorf("its column %s would clash with the column %s; choose another name", f.Name, other)
	}
	s.taken[ColumnKey(f.Name)] = f.Name
	*s.fields = append(*s.fields, f)
	return nil
}

// addRules adds the conditions and the preference of a field whose columns are there.
func (c *Catalogue) addRules(d *Declaration) {
	for _, role := range d.Roles() {
		name := role.Column(d)
		jobColumn, candidateColumn := name, d.Name
		if d.Of == OfJob {
			jobColumn, candidateColumn = d.Name, name
		}
		job, candidate := c.Jobs.Named(jobColumn), c.Candidates.Named(candidateColumn)
		switch {
		case role == Prefers:
			c.Preferences = append(c.Preferences, &Preference{Name: name, About: d.Of, Job: job, Candidate: candidate})
		case c.Condition(name) == nil:
			c.Conditions = append(c.Conditions, newCondition(d, role, job, candidate))
		}
	}
}

func newCondition(d *Declaration, role Role, job *Field[Job], candidate *Field[Candidate]) *Condition {
	c := &Condition{Name: role.Column(d), Kind: roles[role].onCandidate.kind, Job: job, Candidate: candidate}
	c.BlankPasses = role == HasNone || d.BlankPasses()
	switch {
	case d.Of == OfJob:
		c.Kind = roles[role].onJob.kind
	case role == AtLeast:
		c.Job, c.Min = nil, job
	case role == AtMost:
		c.Job, c.Max = nil, job
	}
	return c
}
