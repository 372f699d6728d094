package console

import (
	"io/fs"
	"net/http"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// route is a page, and the least role that may open it.
type route struct {
	pattern string
	access  scout.Access
	show    handler
}

// routes lists every page that lies behind signing in. One that is about a person needs scout.Support. One that a
// viewer may open shows people only where its template asks `may "/candidate"`.
func (c *Console) routes() []route {
	routes := []route{
		{"GET /{$}", scout.Viewer, c.today},
		{"GET /history", scout.Viewer, c.history},
		{"GET /runs/{id}", scout.Viewer, c.run},
		{"GET /slots/{date}/{name}", scout.Viewer, c.slot},
		{"GET /results", scout.Viewer, c.results},
		{"GET /results.csv", scout.Viewer, c.resultsCSV},
		{"GET /experiment", scout.Viewer, c.experiment},
		{"GET /reputation", scout.Viewer, c.reputation},
		{"GET /problems", scout.Viewer, c.problems},
		{"GET /search", scout.Viewer, c.search},
		{"GET /job", scout.Viewer, c.job},
		{"GET /companies", scout.Viewer, c.companies},
		{"GET /company", scout.Viewer, c.company},
		{"GET /imports", scout.Viewer, c.imports},
		{"GET /imports/{id}", scout.Viewer, c.oneImport},

		{"GET /candidate", scout.Support, c.candidate},
		{"GET /pair", scout.Support, c.pair},
		{"GET /preview", scout.Support, c.preview},
		{"GET /refusals", scout.Support, c.refusals},
		{"GET /audit", scout.Support, c.audit},

		{"GET /sessions", scout.Operator, c.sessionList},
	}
	for name, action := range actions {
		routes = append(routes,
			route{"GET /do/" + name, action.access, c.confirm},
			route{"POST /do/" + name, action.access, c.act})
	}
	return routes
}

// Handler returns the pages.
func (c *Console) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range c.routes() {
		mux.Handle(r.pattern, c.serve(c.require(r.access, r.show)))
	}
	mux.Handle("/", c.serve(c.require(scout.Viewer, notFound)))
	mux.Handle("GET /login", c.serve(c.login))
	mux.Handle("POST /login", c.serve(c.login))
	mux.Handle("GET "+oidcPath, c.serve(c.beginOIDC))
	mux.Handle("GET "+oidcCallbackPath, c.serve(c.finishOIDC))
	mux.Handle("POST /logout", c.serve(c.logout))
	// Each file has a route of its own, so that a wrong name gets the page above. Glob fails only on a bad pattern.
	static, _ := fs.Glob(files, "static/*")
	for _, name := range static {
		mux.Handle("GET /"+name, http.FileServerFS(files))
	}
	return c.guard(http.NewCrossOriginProtection().Handler(mux))
}

func notFound(*visit) (*page, error) { return nil, sqldb.ErrNotFound }
