package dbt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The types here hold what both dbt's JSON artifacts and its YAML files say. Keys that bear on no
// number are not read.

// A node is a model, seed, snapshot or source table.
type node struct {
	ResourceType string `json:"resource_type"`
	Name         string
	Alias        string
	Identifier   string
	Schema       string
	Description  string
	Columns      list[nodeColumn]
	Config       struct{ Materialized string }
	embeddedSemantics
}

func (n node) relation() relation { return relation{n.Schema, cmp.Or(n.Alias, n.Identifier, n.Name)} }

type nodeColumn struct {
	Name, Description string
	DataType          string `json:"data_type"`
	marks
	Config marks

	Entity, Dimension *flatElement
	Granularity       keyword
}

type marks struct {
	Meta map[string]json.RawMessage
	Tags list[string]
}

func (m marks) sayPersonal() bool {
	isTrue := func(key string) bool { return string(m.Meta[key]) == "true" }
	return slices.ContainsFunc([]string{"pii", "contains_pii", "is_pii"}, isTrue) ||
		slices.ContainsFunc(m.Tags, func(tag string) bool { return strings.EqualFold(tag, "pii") })
}

type relation struct {
	Schema string `json:"schema_name"`
	Alias  string
}

type semanticModel struct {
	Name, Description string
	Model             string   // ref('orders')
	Relation          relation `json:"node_relation"`
	PrimaryEntity     string   `json:"primary_entity"`
	Defaults          struct {
		Time string `json:"agg_time_dimension"`
	}
	Entities, Dimensions []element
	Measures             []measure
	Config               switchable
}

type switchable struct{ Enabled *bool }

func (s switchable) isOff() bool { return s.Enabled != nil && !*s.Enabled }

var lastQuoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"]([^'"]+)['"][^'"]*$`)
})

func (m *semanticModel) relation() relation {
	if name := lastQuoted().FindStringSubmatch(m.Model); name != nil && m.Relation.Alias == "" {
		return relation{Alias: name[1]}
	}
	return m.Relation
}

// An element is an entity or a dimension.
type element struct {
	Name, Description string
	Type              keyword
	Expr              text
	Params            struct {
		Grain    keyword          `json:"time_granularity"`
		Validity *json.RawMessage `json:"validity_params"`
	} `json:"type_params"`
}

func (e *element) sql() string { return cmp.Or(string(e.Expr), e.Name) }

type measure struct {
	Name, Label, Description string
	Agg                      keyword
	Expr                     text
	Time                     string `json:"agg_time_dimension"`
	CreateMetric             bool   `json:"create_metric"`
	Params                   struct {
		Percentile  float64
		Discrete    bool `json:"use_discrete_percentile"`
		Approximate bool `json:"use_approximate_percentile"`
	} `json:"agg_params"`
	NonAdditive *nonAdditiveDimension `json:"non_additive_dimension"`
}

type nonAdditiveDimension struct {
	Name      string
	Choice    keyword  `json:"window_choice"`
	Groupings []string `json:"window_groupings"`
}

// An inlineMeasure is the aggregation of a simple metric in a project that defines no measures.
type inlineMeasure struct {
	measure
	Model string `json:"semantic_model"`
}

type metric struct {
	Name, Label, Description string
	Type                     keyword
	Filter                   filters
	Config                   switchable
	Params                   struct {
		Measure, Numerator, Denominator input
		Metrics                         []input
		Expr                            text
		accumulation
		Cumulative  accumulation   `json:"cumulative_type_params"`
		Aggregation *inlineMeasure `json:"metric_aggregation_params"`
		IsPrivate   bool           `json:"is_private"`
		Fill        *json.Number   `json:"fill_nulls_with"`
	} `json:"type_params"`
}

type accumulation struct {
	Window    span
	ToDate    keyword `json:"grain_to_date"`
	PeriodAgg keyword `json:"period_agg"`
	Metric    input
}

// An input is a measure or a metric that a metric is made from. Its name alone may stand for it.
type input struct {
	Name, Alias   string
	Filter        filters
	Fill          *json.Number `json:"fill_nulls_with"`
	Offset        span         `json:"offset_window"`
	OffsetToGrain keyword      `json:"offset_to_grain"`
}

func (in *input) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &in.Name)
	}
	type fields input
	return json.Unmarshal(data, (*fields)(in))
}

// A span is a length of time, written as "7 days" or as a count and a granularity.
type span string

func (s *span) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(s))
	}
	var parts struct {
		Count       int
		Granularity string
	}
	err := json.Unmarshal(data, &parts)
	*s = span(fmt.Sprint(parts.Count, " ", parts.Granularity))
	return err
}

// filters are SQL templates that must all hold.
type filters []string

func (f *filters) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*list[string])(f))
	case '{':
		var wrapped struct {
			All filters `json:"where_filters"`
			One string  `json:"where_sql_template"`
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields() // a filter that is passed over would change a number
		err := decoder.Decode(&wrapped)
		if *f = wrapped.All; wrapped.One != "" {
			*f = append(*f, wrapped.One)
		}
		return err
	}
	var parts []filters
	err := json.Unmarshal(data, &parts)
	*f = slices.Concat(parts...)
	return err
}

// text is SQL, which YAML may have read as a number or a boolean.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = text(data)
	return nil
}

// A keyword is held in lower case.
type keyword string

func (k *keyword) UnmarshalText(data []byte) error {
	*k = keyword(bytes.ToLower(data))
	return nil
}

// A list is written as a list, as an object whose keys are IDs, or as one string.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*l = make(list[T], 1)
		return json.Unmarshal(data, &(*l)[0])
	case '{':
		var byID map[string]T
		err := json.Unmarshal(data, &byID)
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			*l = append(*l, byID[id])
		}
		return err
	}
	return json.Unmarshal(data, (*[]T)(l))
}
