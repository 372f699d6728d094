package console

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
)

var (
	offered = regexp.MustCompile(`(href|src|action)="([/?][^"#]*)`)
	echoes  = regexp.MustCompile(`name="q" value="[^"]*"|href="\?[^"]*" lang=`)
)

// crawl follows every link. It returns the pages by their paths, and checks that no link or form is refused.
func crawl(b *client) map[string]string {
	pages := map[string]string{}
	// A search repeats its words, so these find the people without naming them.
	queue := []string{"/", "/search?q=name", "/search?q=engineer", "/results.csv?by=job"}
	for i := 0; i < len(queue); i++ {
		shown := b.get(local + queue[i])
		pages[queue[i]] = settled(b, shown)
		require.Equal(b.t, http.StatusOK, shown.status, "%s: %s", queue[i], shown.html)
		at, _ := url.Parse(queue[i]) // It has just been fetched.
		for _, found := range offered.FindAllStringSubmatch(pages[queue[i]], -1) {
			target, err := at.Parse(html.UnescapeString(found[2]))
			must(b.t, err)
			if found[1] == "action" {
				assert.NotEqual(b.t, http.StatusForbidden, b.get(local+target.Path).status, "a form on %s", queue[i])
			} else if !target.Query().Has("lang") && !slices.Contains(queue, target.String()) {
				queue = append(queue, target.String())
			}
		}
	}
	return pages
}

// settled asks for a page again until its slow counts are in, since they can bring links and names with them.
func settled(b *client, shown answer) string {
	for strings.Contains(shown.html, b.console.languages["en"].t("page.counting")) {
		shown = b.get(shown.url)
	}
	return shown.html
}

func TestEachRoleSeesAndDoesOnlyItsOwn(t *testing.T) {
	c := newSite(t)
	clients := map[scout.Access]*client{}
	for _, role := range scout.StaffRoles {
		clients[role] = newClient(t, c)
		clients[role].get(linkTo(c, local, string(role), role))
	}
	viewer, mux := clients[scout.Viewer], http.NewServeMux()

	for _, r := range c.routes() {
		mux.Handle(r.pattern, http.NotFoundHandler())
		require.Contains(t, scout.StaffRoles, r.access, r.pattern)
		method, path, _ := strings.Cut(strings.NewReplacer("{$}", "", "{", "", "}", "").Replace(r.pattern), " ")
		assert.Equal(t, http.StatusUnauthorized, newClient(t, c).ask(method, local+path, "").status, r.pattern)
		for role, b := range clients {
			if !role.Allows(r.access) {
				assert.Equal(t, http.StatusForbidden, b.ask(method, local+path, "").status, "%s: %s", role, r.pattern)
			}
		}
		assert.False(t, method != http.MethodGet && r.access == scout.Viewer, "a viewer may %s", r.pattern)
	}

	reached := map[string]bool{}
	for path := range crawl(clients[scout.Operator]) {
		_, pattern := mux.Handler(httptest.NewRequest(http.MethodGet, path, nil))
		reached[pattern] = true
		// A page may repeat what it was asked for, in the search box and in the link to the other language.
		shown := echoes.ReplaceAllString(settled(viewer, viewer.get(local+path)), "")
		assert.NotContains(t, shown, personal, "%s, for a viewer", path)
	}
	for _, r := range c.routes() {
		assert.True(t, reached[r.pattern] || r.access != scout.Viewer, "no link leads to %s", r.pattern)
	}
	for path, shown := range crawl(viewer) {
		assert.NotContains(t, shown, personal, "%s, for a viewer", path)
	}

	// Each page that shows support a person must leave a trace. An error that it quotes is no look, and nor is
	// the audit log itself.
	pages := crawl(clients[scout.Support])
	for i, path := range slices.Sorted(maps.Keys(pages)) {
		shown := strings.ReplaceAll(pages[path], reply, "")
		if strings.Contains(shown, personal) && !strings.HasPrefix(path, "/audit") {
			wantLook(t, c, fmt.Sprint("desk ", i), path)
		}
	}
	looks, err := c.Store.Audit.Search(t.Context(), audit.Filter{Actor: "viewer", Action: audit.Look}, 1)
	must(t, err)
	assert.Empty(t, looks)
}

// wantLook opens a page under a new account, whose look cannot be merged with an earlier one.
func wantLook(t *testing.T, c *Console, account, path string) {
	b := newClient(t, c)
	b.get(linkTo(c, local, account, scout.Support) + "&next=" + url.QueryEscape(path))
	looks, err := c.Store.Audit.Search(t.Context(), audit.Filter{Actor: account, Action: audit.Look}, 1)
	must(t, err)
	if assert.NotEmpty(t, looks, "%s records no look", path) && !strings.HasPrefix(looks[0].Object, "job ") {
		assert.Contains(t, messagesOf(t, "en"), "seen."+looks[0].Object)
	}
}
