package importer

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

type label = scout.Label

var labelSchema = schema[label]{
	keys:    [][]string{{"field"}, {"code"}},
	suspect: regexp.MustCompile(`parent|親|上位`).MatchString,
	fields: []field[label]{{
		"field", "field_name 項目 項目名",
		into(reference, func(l *label) *string { return &l.Field }, parseFieldName),
	}, {
		"code", "コード",
		into(reference, func(l *label) *string { return &l.Code }, parseCode),
	}, {
		"name", "name_ja 名称 名前",
		into(words, func(l *label) *string { return &l.Name }, parseLabel),
	}, {
		"name_en", "英語名",
		into(words, func(l *label) *string { return &l.NameEN }, parseLabel),
	}, {
		"parent", "parent_code 親 親コード 上位コード",
		into(words, func(l *label) *string { return &l.Parent }, parseCode),
	}, {
		"rank", "ランク 順位",
		into(quantity, func(l *label) *scout.Opt[float64] { return &l.Rank }, parseRank),
	}},
}

func parseCode(in input) (string, error) {
	if strings.ContainsAny(in.Text, scout.ListSeparators) {
		return "", errors.New("a code cannot contain a list separator (| ; , 、) or a line break")
	}
	return parseID(in)
}

func parseRank(in input) (scout.Opt[float64], error) {
	text, err := parseOwnNumber(in)
	if err != nil {
		return scout.Opt[float64]{}, err
	}
	rank, err := strconv.ParseFloat(text, 64)
	return scout.Some(rank), err
}

func labelKey(field, code string) string { return field + " " + scout.Fold(code) }

func importLabels(ctx context.Context, s *session) error {
	return catalogueImport[label]{
		schema: &labelSchema,
		stored: slices.Clone(s.catalogue.LabelRows),
		key:    func(l *label) string { return labelKey(l.Field, l.Code) },
		finish: func(l, stored *label) error {
			if stored != nil {
				l.Succeed(stored)
			}
			return checkLabel(s.catalogue, l)
		},
		rejectConflicts: rejectBadParents,
		catalogueOf: func(labels []label) (*scout.Catalogue, error) {
			return scout.NewCatalogue(s.catalogue.Declarations, labels)
		},
	}.load(ctx, s)
}

func checkLabel(catalogue *scout.Catalogue, l *label) error {
	if !catalogue.TakesLabels(l.Field) {
		return fmt.Errorf("field: no label or level field is named %.40q; declare it with `import fields`", l.Field)
	}
	isLevel := func(d declaration) bool { return d.Name == l.Field && d.Type == scout.OwnLevel }
	if !l.Rank.Valid && slices.ContainsFunc(catalogue.Declarations, isLevel) {
		return fmt.Errorf("rank: %s is a level, so each of its labels needs a rank", l.Field)
	}
	return nil
}

// rejectBadParents rejects the labels whose parent is missing or beneath them. That can take a parent from other rows,
// so it looks again, once for each level. NewCatalogue refuses whatever is left.
func rejectBadParents(staying []label, changes []*entryChange[label]) {
	for range scout.MaxLabelDepth {
		byKey := make(map[string]*label, len(staying)+len(changes))
		for i, l := range staying {
			byKey[labelKey(l.Field, l.Code)] = &staying[i]
		}
		for _, change := range changes {
			byKey[change.row.ids[0]] = change.inForce()
		}
		settled := true
		for _, change := range changes {
			if change.row.fault == nil {
				change.row.fault = checkParent(&change.wanted, byKey)
				settled = settled && change.row.fault == nil
			}
		}
		if settled {
			return
		}
	}
}

func checkParent(l *label, byKey map[string]*label) error {
	if l.Field == "locations" && byKey[labelKey(l.Field, l.Parent)] == nil && scout.BuiltIn.Atlas().Knows(l.Parent) {
		return nil
	}
	at := l
	for depth := 0; depth < scout.MaxLabelDepth && at != nil && at.Parent != ""; depth++ {
		switch at = byKey[labelKey(l.Field, at.Parent)]; {
		case at == l:
			return fmt.Errorf("parent: that makes a cycle, in which %q is beneath itself", l.Code)
		case at == nil && depth == 0:
			return fmt.Errorf("parent: %q is not the code of a label of %s", l.Parent, l.Field)
		}
	}
	return nil
}
