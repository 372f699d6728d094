package optout

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"

	"scoutmail/internal/scout"
)

var (
	//go:embed templates/*.html
	templateFiles embed.FS
	//go:embed templates/style.css
	style string

	frame  = template.Must(template.ParseFS(templateFiles, "templates/frame.html"))
	bodies = map[scout.Locale]*template.Template{
		scout.Japanese: parseBody(scout.Japanese),
		scout.English:  parseBody(scout.English),
	}

	styleDigest   = sha256.Sum256([]byte(style))
	contentPolicy = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleDigest[:]) +
		"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func parseBody(locale scout.Locale) *template.Template {
	return template.Must(template.ParseFS(templateFiles, "templates/body.html", "templates/"+string(locale)+".html"))
}

// render writes the page once in each of the languages.
func (s *Site) render(w http.ResponseWriter, status int, p page, locales ...scout.Locale) {
	var body strings.Builder
	for _, locale := range locales {
		p.Locale, p.Contact = locale, s.Contact
		if err := bodies[locale].Execute(&body, p); err != nil {
			s.Log.Error("an opt-out page could not be rendered", "error", err)
			http.Error(w, "internal error", http.StatusInternalServerError)
			return
		}
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Robots-Tag", "noindex, nofollow")
	w.WriteHeader(status)
	// An error here means that the reader has gone.
	_ = frame.Execute(w, struct {
		Locale   scout.Locale
		Platform string
		Style    template.CSS
		Body     template.HTML
	}{locales[0], s.Platform, template.CSS(style), template.HTML(body.String())})
}
