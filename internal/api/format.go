package api

import (
	"encoding/json"
	"io"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

// An empty list is always written as [], and the specification must say so.
func init() { huma.DefaultArrayNullable = false }

// newConfig leaves out huma's own page, which loads scripts from other hosts, and its links to schemas.
func newConfig() huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[scout.Score](), reflect.TypeFor[float64]())
	format := huma.Format{Marshal: writeBody, Unmarshal: json.Unmarshal}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{
				Title: "scoutmail", Version: "1",
				Description: "Sentences are in English, or in Japanese with `Accept-Language: ja`. " +
					"Later releases may add members to any reply.",
			},
			Components: &huma.Components{
				Schemas:         schemas,
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
			Security: []map[string][]string{{"token": {}}},
		},
		Formats:                      map[string]huma.Format{"application/json": format, "json": format},
		RejectUnknownQueryParameters: true,
		Transformers: []huma.Transformer{func(ctx huma.Context, _ string, body any) (any, error) {
			return worded{body, callerOf(ctx.Context()).language}, nil
		}},
	}
}

// worded is a reply's body, and the language of the reasons in it.
type worded struct {
	body     any
	language words.Language
}

func writeBody(w io.Writer, value any) error {
	reply := value.(worded)
	sentence := jsonv2.MarshalToFunc(func(out *jsontext.Encoder, why reason.Reason) error {
		return out.WriteToken(jsontext.String(why.In(reply.language)))
	})
	return jsonv2.MarshalWrite(w, reply.body, jsonv1.DefaultOptionsV1(), jsonv2.FormatNilSliceAsNull(false),
		jsontext.EscapeForHTML(false), jsonv2.WithMarshalers(sentence))
}

// takesRawJSON describes a body that the importer reads. huma must not decode it, or it would round long ids and
// refuse a whole request for one bad record.
func takesRawJSON(op *huma.Operation, schema *huma.Schema) {
	op.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: schema}}
}

func recordSchema() *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: true,
		Description: "The members are the columns of `scoutmail import`, with the platform's own fields.",
	}
}
