package catalog

import "slices"

// A Metric is a number with one definition: an aggregate over Table or, with no Table, an expression
// over other metrics.
type Metric struct {
	Name        string   `yaml:"name"`
	Label       string   `yaml:"label,omitempty"`
	Description string   `yaml:"description,omitempty"`
	Synonyms    []string `yaml:"synonyms,omitempty,flow"`
	Format      Format   `yaml:"format,omitempty"`
	Table       string   `yaml:"table,omitempty"`
	SQL         string   `yaml:"sql,omitempty"`

	// Filter is a SQL predicate that picks the rows of Table that count.
	Filter string `yaml:"filter,omitempty"`
	// Time is the date that the metric goes by, if not Table's own.
	Time string `yaml:"time,omitempty"`
	// SemiAdditive marks a balance, which adds up across everything but time. It is "last" or
	// "first": the day of each period, among those with rows, whose rows count.
	SemiAdditive string `yaml:"semi_additive,omitempty"`
	// Active keeps the rows whose validity interval contains the "end" or the "start" of each period, or any day
	// "during" it. Table must have ValidFrom and ValidTo.
	Active string `yaml:"active,omitempty"`

	// Window widens each period backwards from its end: to a length such as "7 days", to the start of
	// the "week", "month", "quarter", "year", "fiscal_quarter" or "fiscal_year", or to "all" time.
	Window string `yaml:"window,omitempty"`
	// WindowAt is "first" to end the window on the first day of each period of a grain; "last" if empty.
	WindowAt string `yaml:"window_at,omitempty"`
	// Offset takes the value of an earlier period, such as "1 month" before.
	Offset string `yaml:"offset,omitempty"`

	// Hidden keeps the metric for other metrics' formulas: it is not listed, and cannot be asked for.
	Hidden bool `yaml:"hidden,omitempty"`
}

// Format says how a metric's value is shown in text.
type Format string

// The formats. The empty format means FormatNumber.
const (
	FormatNumber   Format = "number"
	FormatCurrency Format = "currency"
	FormatPercent  Format = "percent" // the value runs from 0 to 100
)

// A VerifiedQuestion is a question with the SQL, or else the request, that someone has checked to answer it.
type VerifiedQuestion struct {
	Question string        `yaml:"question"`
	Synonyms []string      `yaml:"synonyms,omitempty"` // other wordings
	SQL      string        `yaml:"sql,omitempty"`
	Request  *SavedRequest `yaml:"request,omitempty"`
}

// A SavedRequest asks for metrics. Unlike SQL, it follows their definitions when those change.
type SavedRequest struct {
	Metrics []string     `yaml:"metrics,flow"`
	GroupBy []string     `yaml:"group_by,omitempty,flow"` // each as table.column
	Grain   string       `yaml:"grain,omitempty"`
	Terms   []string     `yaml:"terms,omitempty,flow"` // glossary terms whose filters must all hold
	OrderBy []SavedOrder `yaml:"order_by,omitempty,flow"`
	Limit   int          `yaml:"limit,omitempty"`
}

// A SavedOrder sorts by one of a request's metrics or groupings, or by its grain.
type SavedOrder struct {
	Field string `yaml:"field"`
	Desc  bool   `yaml:"desc,omitempty"`
}

func (q *VerifiedQuestion) name() string { return q.Question }

func (v *validator) metric(at Path, m *Metric) {
	if !slices.Contains([]Format{"", FormatNumber, FormatCurrency, FormatPercent}, m.Format) {
		v.fault(at.To("format"), "metric %s has the format %q; use number, currency or percent", m.Name, m.Format)
	}
	if !slices.Contains([]string{"", "first", "last"}, m.SemiAdditive) {
		v.fault(at.To("semi_additive"), "metric %s has semi_additive %q; use first or last", m.Name, m.SemiAdditive)
	}
	if !slices.Contains([]string{"", "first", "last"}, m.WindowAt) || m.WindowAt != "" && m.Window == "" {
		v.fault(at.To("window_at"), "metric %s has window_at %q; use first or last, beside a window",
			m.Name, m.WindowAt)
	}
	if m.Table != "" {
		v.tableNamed(at.To("table"), m.Table)
	} else if m.Filter != "" || m.Time != "" || m.SemiAdditive != "" {
		v.fault(at, "metric %s needs a table to have filter, time or semi_additive", m.Name)
	}
	if m.Active != "" {
		v.checkActive(at.To("active"), m)
	}
	if m.SQL == "" {
		v.fault(at, "metric %s has no sql", m.Name)
	}
}

func (v *validator) checkActive(at Path, m *Metric) {
	switch table := v.Table(m.Table); {
	case !slices.Contains([]string{"end", "start", "during"}, m.Active):
		v.fault(at, "metric %s has active %q; use end, start or during", m.Name, m.Active)
	case table == nil || table.ValidTo == "":
		v.fault(at, "metric %s has active, which needs a table with valid_from and valid_to", m.Name)
	case m.Time+m.SemiAdditive+m.Window != "":
		v.fault(at, "metric %s has active, which cannot be combined with time, semi_additive or window", m.Name)
	}
}

func (v *validator) verifiedQuestion(at Path, q *VerifiedQuestion) {
	switch {
	case q.Request == nil && q.SQL == "":
		v.fault(at, "the verified question %q has no sql and no request", q.Question)
	case q.Request == nil:
	case q.SQL != "" || len(q.Request.Metrics) == 0:
		v.fault(at, "the verified question %q has a request, so it needs metrics and no sql", q.Question)
	default:
		v.checkSavedRequest(at.To("request"), q.Request)
	}
}

func (v *validator) checkSavedRequest(at Path, request *SavedRequest) {
	for _, name := range request.Metrics {
		if metric := v.Metric(name); metric == nil || metric.Hidden {
			v.fault(at.To("metrics"), "the metric %s is hidden or not defined", name)
		}
	}
	for _, name := range request.GroupBy {
		if _, column := v.Column(name); column == nil {
			v.fault(at.To("group_by"), "%s is not a table.column of the catalog", name)
		}
	}
	for _, name := range request.Terms {
		if !slices.ContainsFunc(v.Glossary, func(t Term) bool { return t.Term == name && t.Filter != "" }) {
			v.fault(at.To("terms"), "the glossary has no term %q with a filter", name)
		}
	}
}
