package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/scout"
)

type declaration = scout.Declaration

var (
	parseSide = oneOf("candidate or job", map[string]scout.Side{
		"candidate": scout.OfCandidate, "candidates": scout.OfCandidate, "候補者": scout.OfCandidate,
		"求職者": scout.OfCandidate, "job": scout.OfJob, "jobs": scout.OfJob, "求人": scout.OfJob,
	})
	parseOwnType = oneOf("label, level, number or text", map[string]scout.OwnType{
		"label": scout.OwnLabel, "labels": scout.OwnLabel, "ラベル": scout.OwnLabel,
		"level": scout.OwnLevel, "レベル": scout.OwnLevel,
		"number": scout.OwnNumber, "数値": scout.OwnNumber, "text": scout.OwnText, "テキスト": scout.OwnText,
	})
	parseBlank = oneOf("fails or passes", map[string]scout.Blank{
		"fails": scout.BlankFails, "fail": scout.BlankFails, "passes": scout.BlankPasses, "pass": scout.BlankPasses,
	})
)

func parseFieldName(in input) (string, error) { return scout.Fold(in.Text), nil }

var fieldSchema = schema[declaration]{
	keys: [][]string{{"name"}, {"of"}},
	fields: []field[declaration]{{
		"name", "field 項目名",
		into(reference, func(d *declaration) *string { return &d.Name }, parseFieldName),
	}, {
		"of", "side 対象",
		into(words, func(d *declaration) *scout.Side { return &d.Of }, parseSide),
	}, {
		"type", "型 種類",
		into(words, func(d *declaration) *scout.OwnType { return &d.Type }, parseOwnType),
	}, {
		"title", "title_ja 表示名",
		into(words, func(d *declaration) *string { return &d.Title }, parseLabel),
	}, {
		"title_en", "英語表示名",
		into(words, func(d *declaration) *string { return &d.TitleEN }, parseLabel),
	}, {
		"blank", "空欄",
		into(words, func(d *declaration) *scout.Blank { return &d.Blank }, parseBlank),
	}},
}

func importFields(ctx context.Context, s *session) error {
	builtIn, err := newBuiltInColumns()
	if err != nil {
		return err
	}
	return catalogueImport[declaration]{
		schema: &fieldSchema,
		stored: slices.Clone(s.catalogue.Declarations),
		key:    func(d *declaration) string { return string(d.Of) + " " + d.Name },
		finish: func(d, _ *declaration) error {
			if err := d.Check(); err != nil {
				return err
			}
			if err := builtIn.checkName(d); err != nil {
				return err
			}
			return checkRanks(d, s.catalogue.Labels(d.Name))
		},
		rejectConflicts: rejectClashes,
		catalogueOf: func(declarations []declaration) (*scout.Catalogue, error) {
			return scout.NewCatalogue(declarations, s.catalogue.LabelRows)
		},
	}.load(ctx, s)
}

// builtInColumns know the columns that only files have, such as salary and is_deleted, beside those of the catalogue.
type builtInColumns map[scout.Side]func(name string) int

func newBuiltInColumns() (builtInColumns, error) {
	ofCandidate, candidateErr := newColumns(candidateSchema(scout.BuiltIn), nil)
	ofJob, jobErr := newColumns(jobSchema(scout.BuiltIn), nil)
	known := builtInColumns{scout.OfCandidate: ofCandidate.fieldOf, scout.OfJob: ofJob.fieldOf}
	return known, errors.Join(candidateErr, jobErr)
}

func (known builtInColumns) checkName(d *declaration) error {
	if known[d.Of](d.Name) != unknown && !d.IsBuiltIn() {
		return fmt.Errorf("name: %s is already the name of a built-in column of a %s; choose another", d.Name, d.Of)
	}
	return nil
}

func checkRanks(d *declaration, labels *scout.Labels) error {
	i := slices.IndexFunc(labels.All(), func(label *scout.Label) bool { return !label.Rank.Valid })
	if d.Type == scout.OwnLevel && i >= 0 {
		return fmt.Errorf("type: a level's labels need ranks, and %q has none", labels.All()[i].Code)
	}
	return nil
}

// rejectClashes rejects each field whose columns clash with those of the fields that stay or come before it.
func rejectClashes(staying []declaration, changes []*entryChange[declaration]) {
	accepted := slices.Clone(staying)
	var open []*entryChange[declaration]
	for _, change := range changes {
		if change.row.fault == nil && (change.stored == nil || change.stored.Type != change.wanted.Type) {
			open = append(open, change)
		} else if entry := change.inForce(); entry != nil {
			accepted = append(accepted, *entry)
		}
	}
	for _, change := range open {
		if _, err := scout.NewCatalogue(append(accepted, change.wanted), nil); err != nil {
			change.row.fault = err
		}
		if entry := change.inForce(); entry != nil {
			accepted = append(accepted, *entry)
		}
	}
}
