package infer

import (
	"regexp"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/files/json"
	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// dataKeyPattern matches email addresses, and ids, dates and telephone numbers.
var dataKeyPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(.+@.+\..+|\d+|.*\d{4}.*|[\da-f-]{32,})$`)
})

// keysAreData recognises objects that are used as maps. As a struct, every row would show the keys of
// all others, even to a caller who may not see those rows.
func (h *fileHints) keysAreData(objects *Profile) bool {
	const fewestRareKeys = 10
	fields, dataKeys := objects.fields.List, 0
	for _, field := range fields {
		if field.values < objects.values && dataKeyPattern().MatchString(field.Name) {
			dataKeys++
		}
	}
	if dataKeys > 0 && 2*dataKeys >= len(fields) {
		return true
	}
	isCommonOrNested := func(field *Profile) bool {
		return 2*field.values > objects.values || field.hasObjects || field.hasArrays
	}
	if len(fields) < fewestRareKeys || slices.ContainsFunc(fields, isCommonOrNested) {
		return false
	}
	first := h.newConverter(fields[0]).Type
	return !slices.ContainsFunc(fields, func(field *Profile) bool {
		return h.newConverter(field).Type.Kind != first.Kind
	})
}

// inferMap gives all the fields' values one type. It uses up their profiles.
func (h *fileHints) inferMap(p *Profile, r *Converter) {
	values := &Profile{Name: p.Name}
	for _, field := range p.fields.List {
		values.merge(field)
	}
	child := h.repeated().newConverter(values)
	r.Type, r.children, r.Err = sql.MapOf(sql.TypeOf(sql.Varchar), child.Type), []Converter{child}, child.Err
}

// maps leaves out a key whose value is null.
func (b builder) maps() (arrow.ArrayData, error) {
	fields, ok := json.SplitObjects(b.cells)
	if !ok {
		return nil, json.ErrTooManyKeys
	}
	entries := make([][][2]record.Cell, len(b.cells))
	for i, field := range fields.Columns {
		for row, value := range fields.DenseCells(i) {
			if value.Kind != record.NullCell {
				entries[row] = append(entries[row], [2]record.Cell{{Text: field.Name, Kind: record.TextCell}, value})
			}
		}
	}
	var keys, values []record.Cell
	offsets := make([]int32, len(b.cells)+1)
	for row := range entries {
		for _, entry := range entries[row] {
			keys, values = append(keys, entry[0]), append(values, entry[1])
		}
		offsets[row+1] = int32(len(keys))
	}
	t := b.dataType.(*arrow.MapType)
	items, err := b.children[0].Build(values, t.ItemType(), b.firstLine)
	if err != nil {
		return nil, err
	}
	pairs := source.NewData(t.Elem(), len(keys), nil, 0, []arrow.ArrayData{BuildText(keys, t.KeyType()), items})
	return validityOf(b.cells).data(t, []arrow.ArrayData{pairs}, arrow.GetBytes(offsets)), nil
}
