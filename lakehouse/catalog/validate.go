package catalog

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"

	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
)

// maxFaults bounds the report on a catalog that is wrong throughout.
const maxFaults = 20

// Validate checks that names are unique and that every reference leads somewhere. The faults are
// reported together, each as a [*ConfigError].
func (c *Catalog) Validate() error {
	v := &validator{Catalog: c}
	v.settings()
	if len(c.Tables) == 0 {
		v.fault(At("tables"), "no tables are listed")
	}
	each(v, At("tables"), "table", c.Tables, (*Table).name, v.table)
	each(v, At("metrics"), "metric", c.Metrics, (*Metric).name, v.metric)
	each(v, At("glossary"), "term", c.Glossary, (*Term).name, v.term)
	each(v, At("business_rules"), "business rule", c.BusinessRules, (*BusinessRule).name, v.businessRule)
	each(v, At("verified_questions"), "verified question", c.VerifiedQuestions, (*VerifiedQuestion).name, v.verifiedQuestion)
	each(v, At("roles"), "role", c.Roles, (*Role).name, v.role)
	if c.DefaultRole != "" && c.Role(c.DefaultRole) == nil {
		v.fault(At("default_role"), "no role %q is defined", c.DefaultRole)
	}
	v.monitoring(At("monitoring"))
	v.roleRules()
	return errors.Join(v.faults...)
}

type validator struct {
	*Catalog
	faults []error
}

func (v *validator) fault(at Path, format string, args ...any) {
	if len(v.faults) < maxFaults {
		v.faults = append(v.faults, v.Errorf(at, format, args...))
	}
}

// each checks that the items have distinct names, then checks each item.
func each[T any](v *validator, at Path, noun string, items []T, nameOf func(*T) string, check func(Path, *T)) {
	seen := make(map[string]bool, len(items))
	for i := range items {
		name := nameOf(&items[i])
		switch folded := strings.ToLower(name); {
		case name == "":
			v.fault(at.To(i), "a %s has no name", noun)
		case seen[folded]:
			v.fault(at.To(i), "the %s %s is listed twice", noun, name)
		default:
			seen[folded] = true
			check(at.To(i), &items[i])
		}
	}
}

func (v *validator) settings() {
	if _, err := currency.ParseISO(v.Currency); err != nil && v.Currency != "" {
		v.fault(At("currency"), "%q is not a currency code, such as USD", v.Currency)
	}
	if _, err := language.Parse(v.Locale); err != nil && v.Locale != "" {
		v.fault(At("locale"), "%q is not a locale, such as en-US", v.Locale)
	}
	v.timezone(At("timezone"), v.Timezone)
	if v.WeekStart < 0 || v.WeekStart > 6 {
		v.fault(At("week_start"), "the week starts 0 to 6 days after Monday, not %d", v.WeekStart)
	}
	if v.FiscalYearStart < 0 || v.FiscalYearStart > 12 {
		v.fault(At("fiscal_year_start"), "there is no month %d", v.FiscalYearStart)
	}
}

func (v *validator) table(at Path, t *Table) {
	if len(t.Columns) == 0 {
		v.fault(at, "table %s lists no columns", t.Name)
	}
	each(v, at.To("columns"), "column", t.Columns, (*Column).name, v.column)
	v.columnsNamed(at.To("primary_key"), t, t.PrimaryKey...)
	v.checkHistoryKeys(at, t)
	if t.Label != "" {
		v.columnsNamed(at.To("label"), t, t.Label)
	}
	if t.Time != "" {
		v.timeColumn(at.To("time"), t)
	}
	for i, ref := range t.References {
		v.reference(at.To("references", i), t, ref)
	}
	v.fileOptions(at.To("file"), t.File)
}

func (v *validator) checkHistoryKeys(at Path, t *Table) {
	v.columnsNamed(at.To("business_key"), t, t.BusinessKey...)
	if len(t.BusinessKey) > 0 && len(t.PrimaryKey) == 0 {
		v.fault(at.To("business_key"),
			"table %s has a business_key but no primary_key, which identifies a version", t.Name)
	}
	if t.ValidFrom != "" {
		v.columnsNamed(at.To("valid_from"), t, t.ValidFrom)
	}
	if t.ValidTo != "" {
		v.columnsNamed(at.To("valid_to"), t, t.ValidTo)
	}
	if t.ValidTo != "" && t.ValidFrom == "" || t.ValidToInclusive && t.ValidTo == "" {
		v.fault(at, "in table %s, valid_to needs valid_from, and valid_to_inclusive needs valid_to", t.Name)
	}
}

func (v *validator) timezone(at Path, name string) {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		v.fault(at, "%q is not a time zone, such as Asia/Kolkata", name)
	}
}

func (v *validator) fileOptions(at Path, f FileOptions) {
	v.timezone(at.To("timezone"), f.Timezone)
	if utf8.RuneCountInString(f.Separator) > 1 {
		v.fault(at.To("separator"), `separator is one character, such as ";" or "	", not %q`, f.Separator)
	}
	if !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, f.DateOrder) {
		v.fault(at.To("date_order"), "date_order is dmy, mdy or ymd, not %q", f.DateOrder)
	}
	if !slices.Contains([]string{"", ".", ","}, f.DecimalMark) {
		v.fault(at.To("decimal_mark"), `decimal_mark is "." or ",", not %q`, f.DecimalMark)
	}
	if !slices.Contains([]string{"", "keep", "drop"}, f.Totals) {
		v.fault(at.To("totals"), "totals is keep or drop, not %q", f.Totals)
	}
	if !slices.Contains([]string{"", "keep", "drop"}, f.Headings) {
		v.fault(at.To("headings"), "headings is keep or drop, not %q", f.Headings)
	}
	if !slices.Contains([]string{"", "pad", "error"}, f.ShortRows) {
		v.fault(at.To("short_rows"), "short_rows is pad or error, not %q", f.ShortRows)
	}
	if f.HeaderRow < -1 {
		v.fault(at.To("header_row"), "header_row counts lines from 1, or is -1 for a file without a header")
	}
}

func (v *validator) column(at Path, column *Column) {
	if column.Type != "" {
		if _, err := parser.ParseType(column.Type); err != nil {
			v.fault(at.To("type"), "column %s has the type %q, which is not a SQL type such as bigint, varchar, date or decimal(12,2)", column.Name, column.Type)
		}
	}
	if column.References == "" {
		if column.Role != "" {
			v.fault(at.To("role"), "column %s has a role but references nothing", column.Name)
		}
		return
	}
	at = at.To("references")
	if to := v.Table(column.References); to == nil {
		v.qualifiedColumn(at, column.References)
	} else if len(to.PrimaryKey) != 1 {
		v.fault(at, "table %s has no primary key of one column; name the column, as in %[1]s.id", to.Name)
	}
}

func (v *validator) timeColumn(at Path, t *Table) {
	switch holder, _ := v.TimeColumn(t); {
	case holder == nil && strings.Contains(t.Time, "."):
		v.qualifiedColumn(at, t.Time)
	case holder == nil:
		v.columnsNamed(at, t, t.Time)
	case !v.reaches(t, holder):
		v.fault(at, "no references lead from %s to %s, which holds its time", t.Name, holder.Name)
	}
}

func (v *validator) reference(at Path, from *Table, ref Reference) {
	v.columnsNamed(at.To("columns"), from, ref.Columns...)
	to := v.tableNamed(at.To("table"), ref.Table)
	if to == nil {
		return
	}
	v.columnsNamed(at.To("to"), to, ref.To...)
	if target := ref.target(to); len(target) == 0 || len(target) != len(ref.Columns) {
		v.fault(at, "the reference pairs %d columns of %s with %d of %s; list as many under to as under columns",
			len(ref.Columns), from.Name, len(target), to.Name)
	}
}

func (v *validator) term(at Path, t *Term) {
	if t.Definition == "" && t.Filter == "" {
		v.fault(at, "the term %s has neither a definition nor a filter", t.Term)
	}
}

func (v *validator) businessRule(at Path, r *BusinessRule) {
	if r.Text == "" {
		v.fault(at, "the business rule %s has no text", r.Name)
	}
}

func (v *validator) tableNamed(at Path, name string) *Table {
	table := v.Table(name)
	if table == nil {
		v.fault(at, "no table %q is listed; the tables are %s", name, some(namesOf(v.Tables, (*Table).name)))
	}
	return table
}

func (v *validator) columnsNamed(at Path, t *Table, names ...string) {
	for _, name := range names {
		if t.Column(name) == nil {
			v.fault(at, "table %s lists no column %q; it has %s", t.Name, name, some(namesOf(t.Columns, (*Column).name)))
		}
	}
}

func (v *validator) qualifiedColumn(at Path, qualified string) {
	dot := strings.LastIndexByte(qualified, '.')
	switch table, column := v.Column(qualified); {
	case column != nil:
	case table != nil:
		v.columnsNamed(at, table, qualified[dot+1:])
	case dot < 0:
		v.fault(at, "%q is not of the form table.column", qualified)
	default:
		v.tableNamed(at, qualified[:dot])
	}
}

// some lists the first few names.
func some(names []string) string {
	const most = 12
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}
