package console

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/storetest"
)

func TestTheAuditLogIsSearchedAndPaged(t *testing.T) {
	c := newConsole(t, "")
	c.Store = storetest.Open(t)
	var want []string
	for i := range pageSize + 2 {
		company := fmt.Sprint("co", i)
		must(t, c.Store.Audit.Record(t.Context(), audit.Staff{Actor: "ops", Note: "<b>"}, "stop-employer", company))
		must(t, c.Store.Audit.Record(t.Context(), audit.Staff{Actor: "other"}, "stop-employer", company))
		want = append([]string{company}, want...)
	}
	b := signedIn(t, c, "desk", scout.Support)
	stopped, older := regexp.MustCompile(`of the company (\w+)\.`), regexp.MustCompile(`rel="next" href="(.*?)"`)
	var found []string
	for path := "/audit?account=ops&to=" + scout.DateOf(time.Now(), time.UTC).String(); path != ""; {
		shown := b.get(local + path).html
		assert.Contains(t, shown, "Note: &lt;b&gt;")
		for _, row := range stopped.FindAllStringSubmatch(shown, -1) {
			found = append(found, row[1])
		}
		path = ""
		if link := older.FindStringSubmatch(shown); link != nil {
			path = html.UnescapeString(link[1])
		}
	}
	assert.Equal(t, want, found)
	assert.Equal(t, http.StatusBadRequest, b.get(local+"/audit?from=yesterday").status)
}
