package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// ParseChanges reads what an experiment's treatment does differently, from settings such as "min_fit=75". The model
// and the weights stay as they are in scoring unless they are named. readTemplates turns a folder into what is stored.
func ParseChanges(
	assignments []string, scoring scout.Scoring, readTemplates func(fs.FS) (scout.Templates, error),
) (changes scout.Changes, err error) {
	// The values go through settings of their own, so that each is read and checked as it is anywhere else.
	s := New()
	s.Match.Weights = scoring.Weights
	// The model in force is kept in the database, so only an experiment has it as a setting.
	s.flags.Func("model", "", func(text string) (err error) {
		scoring.Model, err = scout.ParseModelID(text)
		return err
	})
	for _, assignment := range assignments {
		key, text, found := strings.Cut(assignment, "=")
		name := flagName(strings.TrimSpace(key))
		switch {
		case !found:
			return changes, fmt.Errorf("%q is not KEY=VALUE", assignment)
		case !slices.Contains(s.changeable(), name):
			return changes, fmt.Errorf("an experiment cannot change %q; it can change %s",
				key, strings.ReplaceAll(strings.Join(s.changeable(), ", "), "-", "_"))
		case s.flags.Changed(name):
			return changes, fmt.Errorf("%s is given twice", key)
		}
		if err := s.supply(Value{name, strings.TrimSpace(text)}); err != nil {
			return changes, fmt.Errorf("%s cannot be %q: %w", key, text, err)
		}
	}
	if err := errors.Join(s.Match.validateWeights(), s.Allocation.validate(), s.Mail.validate()); err != nil {
		return changes, err
	}
	isGiven := func(w weightSetting) bool { return s.flags.Changed("weight-" + w.part) }
	if slices.ContainsFunc(s.Match.weights(), isGiven) || s.flags.Changed("model") {
		scoring.Weights = s.Match.Weights
		changes.Scoring = &scoring
	}
	if s.flags.Changed("min-fit") {
		changes.MinFit = new(s.Allocation.MinFit())
	}
	if s.flags.Changed("pacing") {
		changes.Pacing = s.Allocation.Pacing
	}
	if s.flags.Changed("jobs-per-mail") {
		changes.JobsPerMail = s.Mail.JobsPerMail
	}
	if s.flags.Changed("templates") {
		changes.Templates = &scout.Templates{}
	}
	if folder := s.Mail.Templates; folder != "" {
		if *changes.Templates, err = readTemplates(os.DirFS(folder)); err != nil {
			return changes, fmt.Errorf("the templates in %s: %w", folder, err)
		}
	}
	return changes, nil
}

// changeable lists the flags of the settings that an experiment can change.
func (s *Settings) changeable() []string {
	names := []string{"min-fit", "pacing", "jobs-per-mail", "templates", "model"}
	for _, w := range s.Match.weights() {
		names = append(names, "weight-"+w.part)
	}
	return names
}
