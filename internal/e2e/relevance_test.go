package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scoutmail/internal/evaluation"
)

func TestAliasesAreFrozenWithARunThatCanBeEvaluated(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker()
	s.ok("import", "candidates", s.write("candidates.csv", `id,email,consented_at,title,resume,skills
c1,c1@mail.example,2020-01-01,Platform Engineer,K8sでの運用と養蜂,Helm
c2,c2@mail.example,2020-01-01,Beekeeper and Platform Engineer,Ran Kubernetes clusters and took up bee keeping,Terraform
c3,c3@mail.example,2020-01-01,Platform Engineer,Ready to go,Terraform
`))
	s.ok("import", "jobs", s.write("jobs.csv", `id,company_id,title,skills,scout_keywords
j1,a,Platform Engineer,Terraform,kubernetes
j2,b,Beekeeper,,養蜂
j3,c,Beekeeper,,-k8s
j4,d,Beekeeper,,golang
`))
	s.fails(2, "line 1", "match", "--aliases-file", s.write("bad.txt", "養蜂 beekeeping"))
	s.ok("match", "--aliases-file", s.write("aliases.txt", "養蜂, bee keeping"), "--weight-title", "60")
	must(t, os.Remove(filepath.Join(s.dir, "aliases.txt")))
	var pairs []string
	for _, row := range s.export("matches") {
		pairs = append(pairs, row[0]+row[1])
	}
	if want := []string{"j1c2", "j1c1", "j2c2", "j2c1", "j3c3"}; !slices.Equal(pairs, want) {
		t.Errorf("matches are %v, want %v", pairs, want)
	}

	replies := s.write("replies.csv", "candidate_id,job_id\nc2,j1\nc9,j1\n")
	var report evaluation.Report
	printed := s.ok("evaluate", replies, "--weight-title", "60", "--compare", "skills=0", "--json")
	must(t, json.Unmarshal([]byte(printed), &report))
	if len(report.Trials) != 2 || report.Unknown != 1 ||
		report.Trials[0].PerJob.MAP != 1 || report.Trials[1].PerJob.MAP != 0.5 {
		t.Errorf("the report is %+v, want a MAP per job of 1 with skills and 0.5 without", report)
	}
	text := s.ok("evaluate", replies)
	if !strings.Contains(text, "settings") || !strings.Contains(text, "Recall at 3 per job") {
		t.Errorf("the table lacks the settings' weights or a metric:\n%s", text)
	}
	s.fails(2, "PART=NUMBER", "evaluate", replies, "--compare", "pay=1")
	s.fails(1, "nothing to judge", "evaluate", s.write("strangers.csv", "candidate_id,job_id\nc9,j1\n"))
}
