package guard

import (
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
)

// A view is the query that replaces a table for one identity, in the target dialect and without a fence.
// Queries share it, so it is cloned before any change.
type view struct{ *sql.Query }

func (v *view) getBlock() *sql.Select { return v.Body.(*sql.Select) }

// bindViews gives a role's views the caller's attributes, and puts them in the target dialect.
func (s *settings) bindViews(a *access, identity Identity) (map[*table]*view, error) {
	views := make(map[*table]*view, len(a.views))
	for _, t := range a.visible.tables {
		query := a.views[t.whole]
		if query == nil {
			continue
		}
		query = sql.Clone(query)
		if err := bindAttributes(query, identity, s.target); err != nil {
			return nil, err
		}
		query.Timezone = s.timezone
		if err := dialect.Translate(query, s.target); err != nil {
			return nil, refuse(CodeUnsupported, sql.Pos{}, "the rules of role %q for %s cannot be written in %s", identity.Role, t.name, s.target)
		}
		views[t.whole] = &view{query}
	}
	return views, nil
}

func number(text string) *sql.Literal { return &sql.Literal{Kind: sql.NumberLiteral, Text: text} }

// getViewAt returns the view of t at a version, or nil if t has none. The result is only for printing.
func (g *Guard) getViewAt(t *table, asOf *sql.AsOf) *sql.Query {
	v := g.views[t.whole]
	if v == nil {
		return nil
	} else if asOf == nil {
		return v.Query
	}
	query := sql.Clone(v.Query)
	query.Body.(*sql.Select).From.(*sql.TableRef).AsOf = asOf
	return query
}

// wrapViews replaces each table that has a view with it. A table whose rows are read whole is replaced with its
// visible columns, since the database's own row would hold the hidden ones too.
func (g *Guard) wrapViews(q *sql.Query, visible *schema, wholeRows map[*sql.Source]bool) (err error) {
	var scans map[*sql.Source]*filteredScan
	if g.external {
		if scans, err = g.planScans(q, visible, wholeRows); err != nil {
			return err
		}
	}
	sql.Rewrite(q, func(n sql.Node) sql.Node {
		ref, ok := n.(*sql.TableRef)
		if !ok || ref.Table == nil {
			return n
		}
		derived := &sql.Derived{
			Pos: ref.Pos, Query: g.getViewAt(visible.owner(ref.Table), ref.AsOf), Source: ref.Source,
		}
		switch {
		case scans[ref.Source] != nil:
			derived.Query = scans[ref.Source].buildQuery(derived.Query)
		case derived.Query != nil:
		case wholeRows[ref.Source]:
			// No other derived table is printed with a column alias list, so stripViews knows this one by it.
			derived.Query, derived.Alias.Columns = selectVisibleColumns(ref), sql.Path(ref.Source.Columns...)
		default:
			return n
		}
		return derived
	})
	return nil
}

func selectVisibleColumns(ref *sql.TableRef) *sql.Query {
	inner := sql.Clone(ref)
	block := &sql.Select{From: inner}
	for i := range inner.Source.Columns {
		block.Items = append(block.Items, sql.Item{Expr: &sql.Column{Source: inner.Source, Index: i}})
	}
	return &sql.Query{Body: block}
}
