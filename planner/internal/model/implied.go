package model

import (
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// Implied metrics need no definition: the count of a table's rows, and the statistics of a column. They can be
// asked for by name but are not listed, and each is bound on first use.
type impliedMetrics struct {
	byName    map[string]func() *Metric // in lower case
	bySubject map[impliedKey]func() *Metric
}

type impliedKey struct {
	table    *Table
	column   *Column
	function string
}

var statistics = [][2]string{{"avg", "average"}, {"median", "median"}, {"max", "maximum"}, {"min", "minimum"}, {"sum", "total"}}

// indexMetrics indexes the metrics by name and by table.
func (m *Model) indexMetrics() {
	m.metricsByName, m.definedNames = map[string]*Metric{}, map[string]bool{}
	for _, metric := range m.Metrics {
		if m.metricsByName[strings.ToLower(metric.Def.Name)] = metric; metric.Table != nil {
			metric.Table.metrics = append(metric.Table.metrics, metric)
		}
	}
	for _, def := range m.Catalog.Metrics {
		name := strings.ToLower(def.Name)
		if m.definedNames[name] = true; def.Table != "" && m.metricsByName[name] == nil &&
			m.FindTable(def.Table) != nil {
			m.FindTable(def.Table).hasUnreadableMetric = true
		}
	}
}

func (m *Model) addImplied() {
	m.implied = impliedMetrics{map[string]func() *Metric{}, map[impliedKey]func() *Metric{}}
	for _, table := range m.Tables {
		if table.KeepsHistory() || !table.isJoinedToMetric {
			continue
		}
		if len(table.Key) == 1 {
			for _, label := range []string{table.Noun + " count", table.Noun + " row count"} {
				m.imply(impliedKey{table: table}, label, catalog.Metric{Table: table.Def.Name, SQL: "count(*)"}, nil)
			}
		}
		for _, column := range table.Quantities() {
			def, base, ok := m.rowsFor(column)
			if !ok {
				continue
			}
			subject := words.Phrase(column.Words())
			if m.namesakes[strings.ToLower(column.Def.Name)] > 1 || subject == "amount" || subject == "total" {
				subject = table.Noun + " " + subject
			}
			for _, statistic := range statistics {
				if statistic[0] == "sum" && (base != nil || !column.addsUp()) {
					continue
				}
				def.SQL = statistic[0] + "(" + Name(column.Def.Name) + ")"
				m.imply(impliedKey{column: column, function: statistic[0]}, statistic[1]+" "+subject, def, base)
			}
		}
	}
}

func (m *Model) imply(key impliedKey, label string, def catalog.Metric, base *Metric) {
	def.Name = strings.ReplaceAll(label, " ", "_")
	if m.definedNames[def.Name] || m.namesakes[def.Name] > 0 || m.columnsByName[def.Name] != nil ||
		m.implied.byName[def.Name] != nil || m.implied.bySubject[key] != nil {
		return
	}
	bind := sync.OnceValue(func() *Metric {
		metric, err := (&binder{Model: m, bound: map[*catalog.Metric]*Metric{}}).bind(&def)
		if err != nil {
			return nil
		}
		metric.Implied, metric.Base = true, base
		return metric
	})
	m.implied.byName[def.Name], m.implied.bySubject[key] = bind, bind
}

// rowsFor returns which rows and date the statistics of a column go by: those of the metric that sums or
// averages it, or else all rows, unless the table's other metrics show that not all count.
func (m *Model) rowsFor(column *Column) (def catalog.Metric, base *Metric, ok bool) {
	if column.Table.hasUnreadableMetric { // it may have had a filter
		return def, nil, false
	}
	var own []*Metric
	allCount := true
	for _, metric := range column.Table.metrics {
		if metric.Nature.Counts() {
			continue
		}
		if metric.Def.SemiAdditive+metric.Def.Active != "" {
			return def, nil, false
		}
		if allCount = allCount && metric.Condition == nil; metric.Of == column && metric.Def.Window+metric.Def.Offset == "" {
			own = append(own, metric)
		}
	}
	if len(own) == 0 {
		return catalog.Metric{Table: column.Table.Def.Name}, nil, allCount
	}
	base = own[max(0, slices.IndexFunc(own, func(metric *Metric) bool { return metric.Condition == nil }))]
	def = catalog.Metric{Table: base.Def.Table, Filter: base.Def.Filter, Time: base.Def.Time, Format: base.Def.Format}
	return def, base, base.Condition == nil || def.Filter != "" && len(own) == 1
}

func found(bind func() *Metric) *Metric {
	if bind == nil {
		return nil
	}
	return bind()
}

// RowCount returns the implied count of a table's rows, or nil.
func (m *Model) RowCount(table *Table) *Metric {
	return found(m.implied.bySubject[impliedKey{table: table}])
}

// Statistic returns the implied "avg", "median", "max", "min" or "sum" of a column, or nil.
func (m *Model) Statistic(column *Column, function string) *Metric {
	return found(m.implied.bySubject[impliedKey{column: column, function: function}])
}

// Quantities returns the table's columns of numbers, but for keys.
func (t *Table) Quantities() []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool {
		return !c.Type.IsNumber() || c.Edge != nil || c.IsKey() || len(c.Words()) == 0 || c.HasKeyWord()
	})
}

var historyColumns = words.NewSet("iscurrent validto effectiveto dbtvalidto isdeleted deletedat")

// KeepsHistory reports whether a table has rows for what is no longer so.
func (t *Table) KeepsHistory() bool {
	return len(t.Def.BusinessKey) > 0 ||
		slices.ContainsFunc(t.Def.Columns, func(c catalog.Column) bool {
			return historyColumns[words.Key(words.SplitName(c.Name))]
		})
}

var tallyWords = words.NewSet("count quantity amount cost fee")

// addsUp reports whether a column says how many or how much of something each event has.
func (c *Column) addsUp() bool {
	name := c.Words()
	last := name[len(name)-1]
	isEvent := c.Table.Def.Time != "" && c.Table.Label == nil && len(c.Table.Key) == 1
	return isEvent && !c.Def.NoSum && (tallyWords[last.Stem] || len(name) == 1 && last.IsPlural()) &&
		!slices.ContainsFunc(name, func(w words.Word) bool {
			return w.Stem == "unit" || w.Stem == "per" || w.Stem == "average" || w.Stem == "star"
		})
}

// KeepsCurrent reports whether an aggregate counts only the newest versions in its own table's history.
func (m *Metric) KeepsCurrent() bool {
	return m.Condition != nil && slices.ContainsFunc(m.Condition.Slots, func(f Field) bool {
		return f.Column.Table == m.Table && words.Key(f.Column.Words()) == "iscurrent"
	})
}
