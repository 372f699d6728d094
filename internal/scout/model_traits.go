package scout

import "slices"

// A trait is a label or a number of a job that a model can give an effect.

// builtInTraits are the built-in fields that have traits. Occupations have none, since the fit decides about them.
var builtInTraits = []string{"industries", "scout_min_years"}

// TraitFields returns the fields that have traits. Those of candidates cannot put one person's jobs in order.
func (c *Catalogue) TraitFields() Fields[Job] {
	return c.Jobs.Where(func(f *Field[Job]) bool {
		isOwn := f.Declared != nil && !f.Declared.IsBuiltIn() && f.Role == Value && f.Type != TypeNote
		return isOwn || slices.Contains(builtInTraits, f.Name)
	})
}

// TraitsIn returns a job's value in a field. That is the sorted keys of its labels and of those above them, or else
// its number or the rank of its level.
func TraitsIn(field *Field[Job], job *Job) (labels []string, number Opt[float64]) {
	if field.Type == TypeNumber || field.Type == TypeLevel {
		return nil, field.Number(job)
	}
	if field.Type == TypeLabels {
		for _, item := range field.List(job) {
			labels = append(labels, field.Labels.Lineage(item)...)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels), number
}
