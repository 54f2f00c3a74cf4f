package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/internal/sql/printer"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

// portableFunctions mean the same in the warehouses that dbt runs on as they do here. Others, such as
// datediff, greatest and dayofweek, differ from one to the next.
var portableFunctions = strings.Fields("coalesce nullif ifnull if abs sign round floor ceil ceiling sqrt power exp ln lower upper trim replace date_trunc")

// parse reads an expression over bare names.
func parse(text string) (sql.Expr, error) {
	expr, err := parser.ParseExpr(text, sql.DuckDB)
	if err != nil {
		return nil, fmt.Errorf("%q cannot be read: %w", text, err)
	}
	sql.Walk(expr, func(n sql.Node) bool {
		switch n := n.(type) {
		case *sql.Query, *sql.Param:
			err = fmt.Errorf("%q holds a subquery or a parameter", text)
		case *sql.Column:
			if len(n.Path) != 1 {
				err = fmt.Errorf("%s is not a plain column", sql.Dotted(n.Path))
			}
		case *sql.Call:
			if !slices.Contains(portableFunctions, n.Name) || n.Over != nil {
				err = fmt.Errorf("the function %s may not mean here what it does in the warehouse", n.Name)
			}
		}
		return err == nil
	})
	return expr, err
}

// substitute parses text and puts an expression in the place of each name.
func substitute(text string, replace func(name string) (sql.Expr, error)) (sql.Expr, error) {
	expr, err := parse(text)
	if err != nil {
		return nil, err
	}
	expr = sql.Rewrite(expr, func(n sql.Node) sql.Node {
		column, ok := n.(*sql.Column)
		if !ok || err != nil {
			return n
		}
		var replacement sql.Expr
		if replacement, err = replace(column.Path[0].Name); err != nil {
			return n
		}
		return replacement
	})
	return expr, err
}

// overColumns reads an expression over m's columns, for use in a metric of the table base. It qualifies the
// columns of other tables, and all columns if base is nil.
func (im *importer) overColumns(text string, m *model, base *catalog.Table) (sql.Expr, error) {
	return substitute(text, func(name string) (sql.Expr, error) {
		c, err := im.column(m.table, name)
		switch {
		case err != nil:
			return nil, err
		case c.PII:
			return nil, fmt.Errorf("it reads %s.%s, which is marked pii", m.table.Name, c.Name)
		case m.table == base:
			return &sql.Column{Path: sql.Path(c.Name)}, nil
		}
		return &sql.Column{Path: sql.Path(append(strings.Split(m.table.Name, "."), c.Name)...)}, nil
	})
}

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	})
	reference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\{\{\s*(Dimension|TimeDimension|Entity)\(\s*['"](\w+)['"]\s*` +
			`(?:,\s*['"](\w+)['"]\s*)?\)\s*\}\}$`)
	})
)

// metricTime is MetricFlow's name for the date that a measure goes by.
const metricTime = "metric_time"

// predicate joins filter templates into one condition on the rows of m, whose measure goes by time.
// The columns of the table unqualified, which may be nil, are written without their table.
func (im *importer) predicate(templates filters, m *model, time *element, unqualified *catalog.Table) (string, error) {
	var terms []sql.Expr
	for _, template := range templates {
		calls := map[string]string{}
		text := placeholder().ReplaceAllStringFunc(template, func(call string) string {
			hole := fmt.Sprint("dbt_reference_", len(calls))
			calls[hole] = call
			return hole
		})
		term, err := substitute(text, func(name string) (sql.Expr, error) {
			call := reference().FindStringSubmatch(calls[name])
			if call == nil {
				return nil, fmt.Errorf("%s is not a dimension or an entity", cmp.Or(calls[name], name))
			}
			holder, e, grain, err := im.findElement(m, time, call[1] == "Entity", call[2])
			if err != nil {
				return nil, err
			}
			return im.buildElementExpr(holder, e, cmp.Or(grain, keyword(strings.ToLower(call[3]))), unqualified)
		})
		if err != nil {
			return "", fmt.Errorf("in its filter, %w", err)
		}
		terms = append(terms, term)
	}
	if len(terms) == 0 {
		return "", nil
	}
	return printer.PlainExpr(sql.Chain(sql.And, terms...))
}

// findElement reads a name such as listing__country: an entity, then an element of the model it leads
// to, then perhaps a grain.
func (im *importer) findElement(
	base *model, time *element, isEntity bool, path string,
) (holder *model, e *element, grain keyword, err error) {
	steps := strings.Split(path, "__")
	if last := len(steps) - 1; last > 0 && !isEntity && slices.Contains(grains, steps[last]) {
		steps, grain = steps[:last], keyword(steps[last])
	}
	holder, e = base, time
	switch {
	case len(steps) == 1 && isEntity:
		e = find(base.Entities, steps[0])
	case len(steps) == 2:
		holder, e = im.follow(base, steps[0], steps[1], isEntity)
	case steps[0] != metricTime:
		e = nil
	}
	if e == nil {
		return nil, nil, "", fmt.Errorf("%s is not in %s or one join away", path, base.Name)
	}
	return holder, e, grain, nil
}

// buildElementExpr returns an element's value. A time dimension is truncated to grain, or else to its own.
func (im *importer) buildElementExpr(holder *model, e *element, grain keyword, base *catalog.Table) (sql.Expr, error) {
	expr, err := im.overColumns(e.sql(), holder, base)
	if err != nil || e.Type != "time" {
		return expr, err
	}
	if grain = cmp.Or(grain, e.Params.Grain); !slices.Contains(grains, string(grain)) {
		return nil, errors.New(e.Name + " is not taken by day, week, month, quarter or year")
	}
	return substitute("CAST(date_trunc('"+string(grain)+"', x) AS DATE)", func(string) (sql.Expr, error) { return expr, nil })
}

// follow finds an element in base, if the entity is base's own, or else in the one model joined by it.
func (im *importer) follow(base *model, entity, name string, isEntity bool) (holder *model, e *element) {
	in := func(m *model) *element {
		if isEntity {
			return find(m.Entities, name)
		}
		return find(m.Dimensions, name)
	}
	link := find(base.Entities, entity)
	if (link.identifiesRows() || base.PrimaryEntity == entity) && in(base) != nil {
		return base, in(base)
	}
	for _, m := range im.models {
		if link == nil || !find(m.Entities, entity).identifiesRows() || in(m) == nil {
			continue
		}
		joins := im.joinsBetween(base.table, m.table)
		if holder != nil || len(joins) != 1 || !strings.EqualFold(joins[0].FromColumns[0], link.sql()) {
			return nil, nil
		}
		holder, e = m, in(m)
	}
	return holder, e
}
