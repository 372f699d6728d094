package match

import (
	"cmp"
	"slices"

	"scoutmail/internal/scout"
)

// CompiledJob is a job as a run scores it. It has the terms of its prose, and not the prose itself.
type CompiledJob struct {
	scout.Job
	Num scout.JobNum

	terms     packedTerms
	described bool
}

// scoredFields leaves out the text that is only shown, or that is scored by its terms.
var scoredFields = scout.JobFields.Where(func(f *scout.Field[scout.Job]) bool {
	return f.Type != scout.TypeLongText && f.Type != scout.TypeURL
})

// packJob packs what DecodeJob reads.
func packJob(job *scout.Job) (out packer) {
	out.flag(job.Description != "")
	for _, field := range scoredFields {
		isSet := field.IsSet(job)
		if out.flag(isSet); !isSet {
			continue
		}
		switch at := field.At.(type) {
		case scout.TextAt[scout.Job]:
			out.text(*at(job))
		case scout.ListAt[scout.Job]:
			out.texts(*at(job))
		case scout.TimeAt[scout.Job]:
			out.time(*at(job))
		case scout.ClosedAt[scout.Job]:
			out.flag(*at(job))
		default:
			out.number(field.Number(job).V)
		}
	}
	for _, values := range [...]scout.OwnValues{job.Own, job.OwnRules} {
		out.count(len(values))
		for _, value := range values {
			out.text(value.Column)
			out.texts(value.Items)
		}
	}
	return out
}

// DecodeJob reads what Compiler.Job wrote. The result does not use those bytes.
func DecodeJob(num scout.JobNum, compiled []byte) (*CompiledJob, error) {
	record := &unpacker{rest: compiled}
	terms, in := record.terms(), &unpacker{rest: record.bytes()}
	c := &CompiledJob{Num: num, terms: slices.Clone(terms), described: in.flag()}
	job := &c.Job
	for _, field := range scoredFields {
		if isSet := in.flag(); !isSet {
			continue
		}
		switch at := field.At.(type) {
		case scout.TextAt[scout.Job]:
			*at(job) = in.text()
		case scout.ListAt[scout.Job]:
			*at(job) = in.texts()
		case scout.TimeAt[scout.Job]:
			*at(job) = in.time()
		case scout.ClosedAt[scout.Job]:
			*at(job) = in.flag()
		case scout.NumberAt[scout.Job]:
			*at(job) = scout.Some(in.number())
		case scout.CountAt[scout.Job]:
			*at(job) = scout.Some(int(in.number()))
		case scout.PayAt[scout.Job]:
			*at(job) = scout.Some(int64(in.number()))
		}
	}
	for _, values := range [...]*scout.OwnValues{&job.Own, &job.OwnRules} {
		for range in.length() {
			*values = append(*values, scout.OwnValue{Column: in.text(), Items: in.texts()})
		}
	}
	return c, cmp.Or(record.end(), in.end())
}
