package api

// Paging asks for a part of a list.
type Paging struct {
	Limit  int `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most items to return."`
	Offset int `query:"offset" minimum:"0" maximum:"10000000" doc:"How many items to skip."`
}

// More says where the next page starts.
type More struct {
	NextOffset int `json:"next_offset,omitempty" doc:"The offset of the next page. The last page has none."`
}

// needed is how many items from the start of a list show the page, and whether another follows.
func (p Paging) needed() int { return p.Offset + p.Limit + 1 }

func pageOf[T any](p Paging, items []T) ([]T, More) {
	items = items[min(p.Offset, len(items)):]
	if len(items) <= p.Limit {
		return items, More{}
	}
	return items[:p.Limit], More{p.Offset + p.Limit}
}
