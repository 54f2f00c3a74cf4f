package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
)

// A block is a grouped SELECT that has yet to get its outputs.
type block struct {
	from    string
	where   []string
	groupBy []string
	having  []string
	keys    map[string]string // the SQL of each grouping key, by its name
	values  map[*leaf]string  // the SQL of each aggregate
}

func newBlock() *block { return &block{keys: map[string]string{}, values: map[*leaf]string{}} }

// query returns the block with those outputs. It leaves out the WITH clause.
func (b *block) query(items []string) string {
	query := "SELECT " + strings.Join(items, ", ")
	if b.from != "" {
		query += "\nFROM " + b.from
	}
	return query + sqlClause("WHERE", " AND ", b.where) + sqlClause("GROUP BY", ", ", b.groupBy) +
		sqlClause("HAVING", " AND ", b.having)
}

func (b *block) group(key, sql string) {
	b.keys[key], b.groupBy = sql, lists.AppendUnique(b.groupBy, sql)
}

// items returns the block's keys and aggregates under their names, with NULL for any that it lacks.
func (b *block) items(keys []string, leaves []*leaf) []string {
	items := lists.Map(keys, func(key string) string { return as(b.keys[key], key) })
	return append(items, lists.Map(leaves, func(l *leaf) string { return as(b.values[l], l.name) })...)
}

func as(sql, name string) string {
	if sql == "" {
		sql = "NULL"
	}
	return sql + " AS " + model.Name(name)
}

func sqlClause(keyword, separator string, terms []string) string {
	if len(terms) == 0 {
		return ""
	}
	return "\n" + keyword + " " + strings.Join(terms, separator)
}

func nested(query, name string) string { return "(\n" + query + "\n) AS " + model.Name(name) }

// aggregate returns the block that aggregates one source in one slice.
func (c *compiler) aggregate(s *source, in slice, groupings []*grouping) (_ *block, err error) {
	if c.secondGrain && (s.usesSpine() || c.request.Fill) {
		return nil, unanswerable("Windows and filled periods need a single grain.")
	}
	r, b := c.newRows(s, in), newBlock()
	var timed *grouping
	for _, g := range groupings {
		keys, err := r.keysFor(g)
		if err != nil {
			return nil, err
		}
		if g.grain != "" && (timed == nil || g.grain.Finer(timed.grain)) {
			timed = g
		}
		for i, key := range g.keys {
			if b.keys[key] = keys[i]; !g.isComparison() && (g != timed || !s.usesSpine()) {
				b.group(key, keys[i])
			}
		}
	}
	conditions := slices.Clip(c.conditions)
	if s.part != nil {
		conditions = append(conditions, s.part.conditions...)
	}
	if in.only != nil {
		conditions = append(conditions, in.only)
	}
	if s.isOfEntities {
		r.keepEntityRows(conditions)
	}
	for _, k := range conditions {
		if err := r.filter(k); err != nil {
			return nil, err
		}
	}
	for _, l := range s.leaves {
		b.values[l] = r.writeAggregate(l)
	}
	if err := r.keepCounted(b, groupings); err != nil {
		return nil, err
	}
	if s.active != "" {
		return r.selectActive(b, groupings, timed)
	}
	if s.isWindowed() {
		return r.overWindows(b, groupings, timed)
	}
	r.pickDays(timed)
	b.from, err = r.from()
	b.where = r.where
	return b, err
}

// pickDays keeps the rows of the period, as far back as the source's offset moves it.
func (r *rows) pickDays(timed *grouping) {
	span := r.span
	if !r.offset.IsZero() && timed != nil {
		if r.hasPresent() { // or else the last period's rows would make a row for the next
			span = span.Meet(calendar.Span{To: r.Calendar.Period(timed.grain, r.extent().Last()).To})
		}
		if day := r.clock.Day(); r.offset.Months != 0 && timed.grain == calendar.Day { // 31 March is a month before no day
			r.where = append(r.where, model.Moved(model.Moved(day, r.offset), r.offset.Times(-1))+" = "+day)
		}
	}
	span = span.Back(r.offset)
	r.within(span)
	if r.balance != "" {
		r.keepBalanceDays(span, timed)
	}
}

// keepBalanceDays keeps the day of each period on which a balance is read: each entity's own, if the table's key is
// the entity and the date. The request's filters play no part in it, so that a breakdown adds up to the total.
func (r *rows) keepBalanceDays(span calendar.Span, timed *grouping) {
	all, days := r.newRows(r.source, r.slice), newBlock()
	all.within(span)
	entity := r.findBalanceEntity()
	days.groupBy = all.scope.ReadKey(nil, entity)
	days.from, days.where = all.scope.From(), all.where
	if timed != nil {
		days.groupBy = append(days.groupBy, r.PeriodStart(timed.grain, model.Moved(all.clock.Day(), r.offset)))
	}
	function := map[string]string{"first": "min", "last": "max"}[r.balance]
	if len(entity) == 0 {
		r.where = append(r.where,
			r.clock.Day()+" IN (\n"+days.query([]string{function + "(" + all.clock.Day() + ")"})+"\n)")
		return
	}
	innerKeys := append(all.scope.ReadKey(nil, entity), function+"("+all.clock.Local()+")")
	outerKeys := append(r.scope.ReadKey(nil, entity), r.clock.Local())
	r.where = append(r.where, r.writeSemiJoin(days, innerKeys, outerKeys, equalOperator))
}

// findBalanceEntity returns the columns of the table's key other than the date, or nil if the key lacks the date.
func (s *source) findBalanceEntity() []*model.Column {
	dateColumns := []*model.Column{s.date.Column}
	if len(s.path) == 1 && s.date.Column.Table != s.table {
		dateColumns = s.path[0].FromColumns
	}
	entity := lists.Filter(s.table.Key, func(column *model.Column) bool {
		return !slices.Contains(dateColumns, column)
	})
	if len(entity) == len(s.table.Key) {
		return nil
	}
	return entity
}

// combine stacks the sources' rows and groups them again. Unlike a join, that keeps a group that some
// source lacks, and treats a NULL key as any other.
func (c *compiler) combine(total *whole, groupings []*grouping) (*block, error) {
	sources := lists.Filter(c.sources, func(s *source) bool { return s.whole == total })
	if len(c.sources) == 0 {
		return newBlock(), nil
	}
	if len(c.sources) == 1 && !slices.ContainsFunc(groupings, (*grouping).isComparison) && !c.request.Fill &&
		c.members == nil {
		return c.aggregate(sources[0], slice{span: c.spans[0]}, groupings)
	}
	var leaves []*leaf
	for _, s := range sources {
		leaves = append(leaves, s.leaves...)
	}
	keys := keysOf(groupings)
	var branches []string
	for _, s := range sources {
		for _, in := range c.slices(groupings) {
			b, err := c.aggregate(s, in, groupings)
			if err != nil {
				return nil, err
			}
			branches = append(branches, b.query(b.items(keys, leaves)))
		}
	}
	if c.members != nil && total == nil {
		branches = append(branches, c.members.query(c.members.items(keys, leaves)))
	}
	name, stacked := c.freeName("parts"), strings.Join(branches, "\nUNION ALL\n")
	b := newBlock()
	if c.request.Fill && total == nil {
		found := c.reserveCTEName("found")
		c.addCTE(found, stacked)
		empty, err := c.emptyPeriods(found, keys, leaves)
		if err != nil {
			return nil, err
		}
		stacked = "SELECT * FROM " + model.Name(found) + "\nUNION ALL\n" + empty
	}
	b.from = nested(stacked, name)
	for _, key := range keys {
		b.group(key, model.Name(name, key))
	}
	for _, s := range sources {
		for _, l := range s.leaves {
			b.values[l] = c.gathered(s, l, "max("+model.Name(name, l.name)+")")
		}
	}
	return b, nil
}

// gathered makes a missing count 0, and a missing sum too where empty periods or members are added. An earlier
// period may lie before the data, so it stays unknown.
func (c *compiler) gathered(s *source, l *leaf, sql string) string {
	if s.offset.IsZero() &&
		(l.metric.Nature.Counts() ||
			(c.request.Fill || c.members != nil) && l.metric.Nature.Adds() && s.balance == "") {
		return "COALESCE(" + sql + ", 0)"
	}
	return sql
}

// joinWholes gives each row the totals that its shares are taken of.
func (c *compiler) joinWholes(b *block) error {
	for i, total := range c.wholes {
		totals, err := c.combine(total, total.within)
		if err != nil {
			return err
		}
		name, keys := c.freeName(fmt.Sprint("whole_", i+1)), keysOf(total.within)
		var leaves []*leaf
		for _, s := range lists.Filter(c.sources, func(s *source) bool { return s.whole == total }) {
			leaves = append(leaves, s.leaves...)
		}
		for _, l := range leaves {
			b.values[l] = "max(" + model.Name(name, l.name) + ")"
		}
		joined := nested(totals.query(totals.items(keys, leaves)), name)
		if len(keys) == 0 {
			b.from += "\nCROSS JOIN " + joined
			continue
		}
		on := lists.Map(
			keys,
			func(key string) string { return b.keys[key] + " IS NOT DISTINCT FROM " + model.Name(name, key) },
		)
		b.from += "\nLEFT JOIN " + joined + " ON " + strings.Join(on, " AND ")
	}
	return nil
}

// keepCounted drops the rows that no metric counts where they would make a group that means nothing: a member
// of an average, or the blank of a column that only counted rows fill in.
func (r *rows) keepCounted(b *block, groupings []*grouping) error {
	var conditions []string
	for _, l := range r.leaves {
		if l.metric.Condition == nil {
			return nil
		}
		conditions = lists.AppendUnique(conditions, r.Read(r.scope, l.metric.Condition))
	}
	counted := strings.Join(conditions, " OR ")
	if r.request.AverageOver != "" {
		r.where = append(r.where, "("+counted+")")
		return nil
	}
	for _, g := range groupings {
		if column := g.field.Column; column != nil && column.Table == r.table {
			gaps, err := r.HasGaps(r.ctx, column)
			if err != nil {
				return err
			}
			if gaps {
				r.where = append(r.where, "("+counted+" OR "+b.keys[g.keys[0]]+" IS NOT NULL)")
			}
		}
	}
	return nil
}
