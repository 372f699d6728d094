package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// The limits of one request's records.
const (
	maxRecords     = 10_000
	maxRecordBytes = 16 << 20
)

type recordsRequest struct {
	Kind    recordKind `path:"kind"`
	DryRun  bool       `query:"dry_run" doc:"Report what would change, and change nothing."`
	RawBody []byte
}

type recordKind importer.Kind

// Schema lists the kinds that the importer knows.
func (recordKind) Schema(huma.Registry) *huma.Schema {
	return enumOf(importer.Kinds)
}

// Imported says what became of a request's records.
type Imported struct {
	importer.Summary
	RejectedRows []RejectedRow `json:"rejected_rows"`
	Refusal      string        `json:"refusal,omitempty" doc:"Why rows were withheld. Only the command has --force."`
}

// RejectedRow is a record that was not loaded.
type RejectedRow struct {
	Row   int    `json:"row" doc:"Its place in the array, from 1."`
	Field string `json:"field,omitempty" doc:"The first field that is wrong."`
	Cause string `json:"cause"`
}

func (i *Imported) status() int {
	if i.Rejected > 0 || i.Refusal != "" {
		return http.StatusUnprocessableEntity
	}
	return http.StatusOK
}

func (a *API) addRecords() {
	op := add(a, scout.Support, huma.Operation{
		OperationID: "import-records", Method: http.MethodPost, Path: "/records/{kind}", MaxBodyBytes: maxRecordBytes,
		Summary: "Add or update records",
		Description: "As `scoutmail import` does, with the same guards. A bad record costs only itself, and makes " +
			"the status 422. It is safe to repeat. The role support may send only optouts and exclusions.",
	}, a.importRecords)
	takesRawJSON(op, &huma.Schema{Type: huma.TypeArray, Items: recordSchema(), MaxItems: new(maxRecords)})
	op.Responses["422"].Content["application/json"] = op.Responses["200"].Content["application/json"]
}

func (a *API) importRecords(ctx context.Context, in *recordsRequest) (*Imported, error) {
	kind, who := importer.Kind(in.Kind), callerOf(ctx)
	if kind != importer.OptOuts && kind != importer.Exclusions {
		if err := requireRole(ctx, scout.Operator); err != nil {
			return nil, err
		}
	}
	source := imports.PushPrefix + who.Name
	objects, err := splitArray(in.RawBody)
	if err != nil {
		if !in.DryRun {
			// The caller needs their own fault more than that of the log.
			_ = a.Store.Imports.RecordUnreadable(ctx, string(kind), source, err)
		}
		return nil, err
	}
	// A caller that hangs up must not cut an import short, since the rest may hold an opt-out.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestLimit)
	defer cancel()
	if who.Role != scout.Platform && !in.DryRun {
		if err := a.Store.Audit.Record(ctx, who.staff(), "import", fmt.Sprint(len(objects), " ", kind)); err != nil {
			return nil, err
		}
	}
	result := new(Imported)
	options := importer.Options{Zone: a.Zone, Currency: a.Currency, DryRun: in.DryRun}
	options.Report = func(p importer.Problem) {
		if p.Rejected {
			row := RejectedRow{p.Line, importer.FieldOf(p.Cause), p.Cause.Error()}
			result.RejectedRows = append(result.RejectedRows, row)
		}
	}
	result.Summary, err = importer.Run(ctx, a.Store, kind, importer.Objects(source, objects), options)
	// Fields and labels are judged as a whole, and may be refused for many reasons.
	judgedWhole := kind == importer.Fields || kind == importer.Labels
	if errors.Is(err, importer.ErrMassChange) || judgedWhole && err != nil && !isPassing(err) {
		result.Refusal = err.Error()
		return result, nil
	}
	return result, err
}

// isPassing reports an error after which the same request may succeed.
func isPassing(err error) bool {
	return sqldb.IsOutage(err) || errors.Is(err, imports.ErrOvertaken) || errors.Is(err, context.DeadlineExceeded)
}

// splitArray returns the values of a JSON array. Faults within a value are left for the importer to report.
func splitArray(body []byte) (values [][]byte, _ error) {
	in := jsontext.NewDecoder(bytes.NewReader(body),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := in.ReadToken(); err != nil || token.Kind() != '[' {
		return nil, invalid("body", "the body must be a JSON array of records")
	}
	for in.PeekKind() != ']' {
		if len(values) == maxRecords {
			detail := fmt.Sprintf("a request may have at most %d records", maxRecords)
			return nil, huma.NewError(http.StatusRequestEntityTooLarge, detail)
		}
		value, err := in.ReadValue()
		if err != nil {
			// The decoder's own words may quote personal data.
			return nil, invalid("body", fmt.Sprintf("the JSON is malformed or cut short in row %d", len(values)+1))
		}
		values = append(values, value.Clone())
	}
	_, _ = in.ReadToken() // This is the bracket that was seen above.
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, invalid("body", "text follows the JSON array")
	}
	return values, nil
}
