package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"scoutmail/internal/keyword"
	"scoutmail/internal/match"
)

// maxKeywordText is the most bytes that the keywords command reads from standard input.
const maxKeywordText = 1 << 20

// keywordSources say where the keywords command gets what its arguments leave out.
type keywordSources struct{ jobID, candidateID string }

func (a *app) keywordsCommand() *cobra.Command {
	var (
		from   keywordSources
		asJSON bool
	)
	command := &cobra.Command{
		Use:   "keywords KEYWORDS TEXT",
		Short: "Say why keywords do or do not find a text",
		Long: `Shows how keywords are read, and where the text has each of them or why it does not. A TEXT of - is read
from standard input. --job stands for KEYWORDS and --candidate for TEXT, as they are now. Without them, no service
is needed.`,
		Example: `  scoutmail keywords '経理 簿記二級' '経理部で決算を担当。日商簿記2級'
  scoutmail keywords 'Java or Kotlin' --candidate c1
  scoutmail keywords --job j1 --candidate c1 --json
  scoutmail keywords -- -intern - < resume.txt`,
		Args: func(cmd *cobra.Command, args []string) error {
			want := 0
			for _, id := range []string{from.jobID, from.candidateID} {
				if id == "" {
					want++
				}
			}
			return cobra.ExactArgs(want)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			explanation, err := a.explainKeywords(cmd.Context(), from, args)
			return report(a, asJSON, explanation, err, a.printKeywords)
		},
	}
	command.Flags().StringVar(&from.jobID, "job", "", "use this job's scout_keywords")
	command.Flags().StringVar(&from.candidateID, "candidate", "", "use this candidate's title, resume and skills")
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) explainKeywords(ctx context.Context, from keywordSources, args []string) (*keyword.Explanation, error) {
	written, texts, err := a.storedKeywordsAndTexts(ctx, from)
	if err != nil {
		return nil, err
	}
	if from.jobID == "" {
		written, args = args[0], args[1:]
	}
	if from.candidateID == "" {
		if texts, err = a.givenText(args[0]); err != nil {
			return nil, err
		}
	}
	keywords, err := match.KeywordsUnder(new(a.settings.MatchSettings()), written)
	if err != nil {
		return nil, err
	}
	return keyword.Explain(keywords, texts), nil
}

func (a *app) storedKeywordsAndTexts(
	ctx context.Context, from keywordSources,
) (keywords string, texts []string, _ error) {
	if from == (keywordSources{}) {
		return "", nil, nil
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return "", nil, err
	}
	revision, err := db.Revision(ctx)
	if err != nil {
		return "", nil, err
	}
	if from.jobID != "" {
		job, err := db.Records.Job(ctx, revision, from.jobID)
		if err != nil {
			return "", nil, err
		}
		keywords = job.Scout.Keywords
	}
	if from.candidateID != "" {
		candidate, err := db.Records.Candidate(ctx, revision, from.candidateID)
		if err != nil {
			return "", nil, err
		}
		texts = candidate.SearchText()
	}
	return keywords, texts, nil
}

func (a *app) givenText(argument string) ([]string, error) {
	if argument != "-" {
		return []string{argument}, nil
	}
	text, err := io.ReadAll(io.LimitReader(a.stdin, maxKeywordText+1))
	switch {
	case len(text) > maxKeywordText:
		return nil, fmt.Errorf("the text is longer than %s bytes", commas(maxKeywordText))
	case !utf8.Valid(text):
		return nil, errors.New("the text is not UTF-8")
	}
	return []string{string(text)}, err
}

func (a *app) printKeywords(e *keyword.Explanation) error {
	if len(e.Terms) == 0 {
		fmt.Fprintln(a.stdout, "There are no keywords, so any text passes.")
		return nil
	}
	fmt.Fprintf(a.stdout, "Read as: %s\n\n", oneLine(e.Keywords))
	rows := [][]string{{"KEYWORD", "WORDS", "", "WHY"}}
	for _, term := range e.Terms {
		found := "not found"
		if term.Found {
			found = "found"
		}
		rows = append(rows, []string{term.Term, strings.Join(term.Words, " "), found, term.Detail.String()})
	}
	if err := printTable(a.stdout, rows); err != nil {
		return err
	}
	if e.Finds {
		fmt.Fprintln(a.stdout, "\nThe keywords find this text.")
	} else {
		fmt.Fprintln(a.stdout, "\nThe keywords do not find this text.")
	}
	return nil
}
