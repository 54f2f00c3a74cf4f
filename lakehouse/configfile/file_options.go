package configfile

import (
	"reflect"
	"slices"
)

// FileOptions describe the format of a table's files. A field with its zero value is detected from the file.
type FileOptions struct {
	Separator string `yaml:"separator,omitempty"` // one ASCII character
	Quote     string `yaml:"quote,omitempty"`     // one character, or "none"
	Escape    string `yaml:"escape,omitempty"`    // the character before a quote within quotes, or "none"
	Comment   string `yaml:"comment,omitempty"`   // the prefix of lines to skip, or "none"
	// "pad" rows that lack their last fields with NULL, or "error"
	ShortRows string `yaml:"short_rows,omitempty"`
	// "keep" or "drop" the rows of one text, such as a section heading
	Headings     string   `yaml:"headings,omitempty"`
	Encoding     string   `yaml:"encoding,omitempty"`      // such as "windows-1252"
	DateOrder    string   `yaml:"date_order,omitempty"`    // "dmy", "mdy" or "ymd"
	DateFormat   string   `yaml:"date_format,omitempty"`   // as for strptime
	CenturyStart int      `yaml:"century_start,omitempty"` // the earliest year that two digits can mean
	DecimalMark  string   `yaml:"decimal_mark,omitempty"`  // "." or ","
	HeaderRow    int      `yaml:"header_row,omitempty"`    // the header's line, from 1; -1 for none
	Totals       string   `yaml:"totals,omitempty"`        // "keep" or "drop" the rows of totals
	Nulls        []string `yaml:"nulls,omitempty"`         // further spellings of NULL, such as "n/a"
	RecordsPath  string   `yaml:"records_path,omitempty"`  // of the array in a JSON object, such as "data.items"
	Sheet        string   `yaml:"sheet,omitempty"`         // of a workbook
	// of a Delta table's partition timestamps, as Spark wrote them
	Timezone string `yaml:"timezone,omitempty"`
}

// WithDefaults returns o, with each zero field taken from defaults.
func (o FileOptions) WithDefaults(defaults FileOptions) FileOptions {
	if len(o.Nulls) == 0 {
		o.Nulls = nil
	}
	for field, value := range reflect.ValueOf(&o).Elem().Fields() {
		if value.IsZero() {
			value.Set(reflect.ValueOf(defaults).FieldByIndex(field.Index))
		}
	}
	o.Nulls = slices.Clone(o.Nulls)
	return o
}
