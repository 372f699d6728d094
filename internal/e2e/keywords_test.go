package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/solr"
)

func TestANewAnalysisIsIndexedBesideTheOld(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.ok("import", "jobs", s.write("j.csv", "id,company_id,title,scout_keywords\nj,co,経理,簿記二級、Excel or SAP\n"))
	s.ok("import", "candidates", s.write("c.csv", "id,email,consented_at,resume\n"+
		"c1,c1@mail.example,2020-01-01,日商簿記2級。ExcelVBA\nc2,c2@mail.example,2020-01-01,簿記3級。SAP\n"))
	collections := func() []string {
		var listed struct{ Collections []string }
		s.askSolr("/admin/collections?action=LIST", &listed)
		isOther := func(name string) bool { return !strings.HasPrefix(name, s.collection) }
		return slices.DeleteFunc(listed.Collections, isOther)
	}
	// The collection is made to look like an older release's.
	configs, second := s.collection+".scoutmail.", s.collection+"_"+solr.AnalysisVersion()
	s.askSolr("/admin/configs?action=CREATE&name="+configs+"old"+
		"&baseConfigSet="+configs+solr.AnalysisVersion(), &struct{}{})
	s.askSolr("/admin/collections?action=MODIFYCOLLECTION&collection="+s.collection+
		"&collection.configName="+configs+"old", &struct{}{})

	s.ok("migrate")
	require.ElementsMatch(t, []string{s.collection, second}, collections())
	s.worker()
	require.Contains(t, s.ok("index"), " 0 documents")
	s.ok("match")
	require.Equal(t, []string{second}, collections())
	require.Equal(t, [][]string{{"c1"}}, s.exportTable("matches").columns(t, "candidate_id"))
	require.Contains(t, s.ok("keywords", "--job", "j", "--candidate", "c1"), "The keywords find this text")
	require.Contains(t, s.ok("keywords", "--job", "j", "--candidate", "c2"), "does not have “2”")
}
