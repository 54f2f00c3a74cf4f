package parser

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// selectBlock lays out one SELECT block. The expressions and joins of the Select that it returns
// are set once sqlparser has read the skeleton.
func (p *parser) selectBlock() *sql.Select {
	sel, start := &sql.Select{Pos: p.token().pos}, len(p.open)
	var leadingFrom []mark
	if p.is("FROM") {
		p.fromClause()
		leadingFrom, p.open = slices.Clone(p.open[start:]), p.open[:start]
	}
	p.glue("select ")
	if p.accept("SELECT") {
		p.selectList(sel)
	} else {
		sel.Items = make([]sql.Item, 1)
		p.hole(&sql.Star{Pos: sel.Pos})
	}
	if p.open = append(p.open, leadingFrom...); leadingFrom == nil {
		p.fromClause()
	}
	if p.accept("WHERE") {
		p.glue(" where ")
		p.layExpr()
	}
	if p.accept("GROUP") {
		p.expect("BY")
		sel.GroupBy = p.groupBy()
	}
	if p.accept("HAVING") {
		p.glue(" having ")
		p.layExpr()
	}
	p.closeBlock(start, sel)
	sel.Windows = p.windowClause()
	if p.accept("QUALIFY") {
		sel.Qualify = p.expr()
		sel.Windows = append(sel.Windows, p.windowClause()...)
	}
	return sel
}

func (p *parser) selectList(sel *sql.Select) {
	if p.accept("DISTINCT", "ON") {
		sel.DistinctOn = parenList(p, p.expr)
	} else {
		sel.Distinct = !p.accept("ALL") && p.accept("DISTINCT")
	}
	if next := p.peek(1); next.kind == numberToken && sql.DuckDB.SameName(p.token().text, "TOP") {
		p.fail(sql.CodeUnsupported, p.token().pos, "TOP is not supported; end the query with LIMIT %s",
			sql.Abbreviate(next.text))
	}
	sel.Items = make([]sql.Item, 0, 4)
	for {
		if p.startsStar() {
			p.hole(p.star())
			sel.Items = append(sel.Items, sql.Item{})
		} else {
			start, text := p.token().start, ""
			if p.layExpr(); p.dialect.IsLooselyTyped() && p.Err == nil {
				text = p.source[start:p.peek(-1).end]
			}
			sel.Items = append(sel.Items, sql.Item{Alias: p.itemAlias(), Text: text})
		}
		if !p.accept(",") || p.is("FROM") || p.token().kind == endToken {
			return
		}
		p.glue(",")
	}
}

func (p *parser) itemAlias() sql.Ident {
	explicit := p.accept("AS")
	switch t := p.token(); {
	case explicit && t.kind == textToken && t.text != "":
		return sql.Ident{Name: p.take().text, Quoted: true}
	case explicit || t.isName():
		return p.label()
	}
	return sql.Ident{}
}

func (p *parser) startsStar() bool {
	i := 0
	for p.peek(i).isName() && p.peek(i+1).key == "." {
		i += 2
	}
	return p.peek(i).key == "*"
}

func (p *parser) star() *sql.Star {
	star := &sql.Star{Pos: p.token().pos}
	if !p.is("*") {
		star.Table = p.path()
		p.expect(".")
	}
	p.expect("*")
	if p.accept("EXCLUDE") || p.is("EXCEPT", "(") && !p.opensQuery(p.at+1) && p.accept("EXCEPT") {
		star.Exclude = oneOrList(p, p.name)
	}
	if p.accept("REPLACE") {
		star.Replace = oneOrList(p, func() sql.Item {
			e := p.expr()
			p.expect("AS")
			return sql.Item{Expr: e, Alias: p.label()}
		})
	}
	return star
}

func oneOrList[T any](p *parser, item func() T) []T {
	if p.is("(") {
		return parenList(p, item)
	}
	return []T{item()}
}

func (p *parser) windowClause() []sql.NamedWindow {
	if !p.accept("WINDOW") {
		return nil
	}
	return commaList(p, func() sql.NamedWindow {
		name := p.name()
		p.expect("AS")
		return sql.NamedWindow{Name: name, Window: p.window()}
	})
}

func (p *parser) window() *sql.Window {
	w := &sql.Window{}
	p.expect("(")
	if p.token().isName() && !p.isAny("PARTITION", "ROWS", "RANGE", "GROUPS") {
		w.Base = p.name()
	}
	if p.accept("PARTITION", "BY") {
		w.PartitionBy = commaList(p, p.expr)
	}
	w.OrderBy = p.orderBy()
	if unit := slices.Index(sql.FrameKeywords[:], p.token().key); unit >= 0 {
		w.Frame = p.frame(sql.FrameUnit(unit))
	}
	p.expect(")")
	return w
}

func (p *parser) frame(unit sql.FrameUnit) *sql.Frame {
	at := p.take().pos
	between := p.accept("BETWEEN")
	frame := &sql.Frame{Unit: unit, Start: p.bound(), End: sql.Bound{Kind: sql.CurrentRow}}
	if between {
		p.expect("AND")
		frame.End = p.bound()
	}
	if frame.Start.Kind > frame.End.Kind || frame.Start.Kind == sql.UnboundedFollowing ||
		frame.End.Kind == sql.UnboundedPreceding {
		p.fail(sql.CodeInvalid, at, "this window frame starts after it ends")
	}
	return frame
}

func (p *parser) bound() sql.Bound {
	switch {
	case p.accept("UNBOUNDED", "PRECEDING"):
		return sql.Bound{Kind: sql.UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return sql.Bound{Kind: sql.UnboundedFollowing}
	case p.accept("CURRENT", "ROW"):
		return sql.Bound{Kind: sql.CurrentRow}
	}
	offset := p.expr()
	if p.accept("FOLLOWING") {
		return sql.Bound{Kind: sql.Following, Offset: offset}
	}
	p.expect("PRECEDING")
	return sql.Bound{Kind: sql.Preceding, Offset: offset}
}
