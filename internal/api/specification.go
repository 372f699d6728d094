package api

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"path"
	"slices"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

//go:embed reference.html
var referenceHTML string

var reference = template.Must(template.New("").Funcs(template.FuncMap{
	"list":     func(operations ...*huma.Operation) []*huma.Operation { return operations },
	"name":     path.Base,
	"contains": slices.Contains[[]string],
}).Parse(referenceHTML))

// Specification describes the API. It needs no service.
func Specification() *huma.OpenAPI { return New(Options{}).huma.OpenAPI() }

// addSpecification serves the specification as JSON, and as one page that needs nothing else.
func (a *API) addSpecification() {
	specification := sync.OnceValues(func() ([]byte, error) { return json.Marshal(a.huma.OpenAPI()) })
	a.mux.HandleFunc("GET "+base+"/openapi.json", func(w http.ResponseWriter, r *http.Request) {
		text, err := specification()
		if err != nil {
			writeProblem(w, a.problemOf(r.Context(), "specification", err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // It fails only if the caller has gone.
	})
	a.mux.HandleFunc("GET "+base+"/docs", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		if err := reference.Execute(w, a.huma.OpenAPI()); err != nil {
			a.Log.Warn("the API's page was not written", "error", err)
		}
	})
}
