package lakehouse

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/files/text"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/lakehouse/configfile"
)

// TableOptions settle what a table's files leave open. Parquet and Delta tables keep their stored types.
type TableOptions struct {
	// Types gives columns their SQL types, such as "DECIMAL(12,2)". The rest are inferred.
	Types map[string]string
	File  FileOptions
	// HiddenRows says that some readers may see only some rows. A struct's field names are seen by all,
	// so JSON objects are then read as text unless every row has each of their keys, or Types lists the fields.
	HiddenRows bool
}

// FileOptions describe the format of a table's files. A field with its zero value is detected from the file.
type FileOptions = configfile.FileOptions

// getSettings returns the settings of a table, by its lower-case name.
func (v *View) getSettings(name string) tableSettings {
	if settings, ok := v.settings[name]; ok {
		return settings
	}
	return v.lake.defaultSettings
}

// WithTableOptions is [Lake.WithTableOptions] over the options that the view already has.
func (v *View) WithTableOptions(tables map[string]TableOptions) (*View, error) {
	derived := *v
	derived.settings = make(map[string]tableSettings, len(v.settings)+len(tables))
	maps.Copy(derived.settings, v.settings)
	for name, options := range tables {
		settings, err := options.over(v.getSettings(fold(name)).given).parse()
		if err != nil {
			return nil, about(name, err)
		}
		derived.settings[fold(name)] = settings
	}
	return &derived, nil
}

// over returns t, with whatever it leaves open taken from base.
func (t TableOptions) over(base TableOptions) TableOptions {
	types := map[string]string{}
	maps.Copy(types, base.Types)
	for column := range t.Types {
		maps.DeleteFunc(types, func(other, _ string) bool { return strings.EqualFold(column, other) })
	}
	maps.Copy(types, t.Types)
	return TableOptions{types, t.File.WithDefaults(base.File), t.HiddenRows || base.HiddenRows}
}

// tableSettings are TableOptions in the form that the readers take.
type tableSettings struct {
	given   TableOptions
	spelled string // equal for equal options, and empty for none
	text    text.Options
	zone    *time.Location // nil if unknown
}

// variant is equal for settings that read a table of the format alike.
func (s tableSettings) variant(format Format) string {
	switch format {
	case Delta:
		return s.given.File.Timezone
	case Parquet:
		return ""
	}
	return s.spelled
}

func (t TableOptions) parse() (s tableSettings, err error) {
	file := t.File
	s = tableSettings{given: t, text: text.Options{
		Settings: text.Settings(file), HiddenRows: t.HiddenRows, Types: map[string]sql.Type{},
	}}
	if len(t.Types) > 0 || t.HiddenRows || !reflect.ValueOf(file).IsZero() {
		s.spelled = fmt.Sprintf("%#v", t)
	}
	for column, spelled := range t.Types {
		if s.text.Types[column], err = parser.ParseType(spelled); err != nil {
			return s, fmt.Errorf("column %s: %w", column, err)
		}
	}
	if file.Timezone != "" {
		if s.zone, err = time.LoadLocation(file.Timezone); err != nil {
			return s, err
		}
	}
	return s, s.text.Validate()
}
