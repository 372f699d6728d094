package table

// Result is the rows of a query, as text.
type Result interface {
	Header() []string
	// Next returns io.EOF after the last row.
	Next() ([]string, error)
	Close() error
}

// FromResult numbers a query's rows, and holds them to the same limits as a file's.
func FromResult(result Result) Reader { return &resultReader{Result: result} }

type resultReader struct {
	Result
	line int
}

func (r *resultReader) Next() (Row, error) {
	if len(r.Header()) > MaxColumns {
		return Row{}, errTooManyColumns
	}
	texts, err := r.Result.Next()
	if err != nil {
		return Row{}, err
	}
	r.line++
	return gridRow(r.line, r.Header(), texts, Exact), nil
}
