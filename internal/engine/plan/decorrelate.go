package plan

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A decorrelator turns a query that is run for each outer row into one that is run once. It joins
// the domain, which is the distinct outer values, at the lowest place that needs them, and carries
// them up as extra keys through every grouping, window and limit.
type decorrelator struct {
	*binder
	outer  []*Col
	domain *Shared
	at     sql.Pos
}

// decorrelate returns the rewritten node, its domain, and the columns in which it gives the outer values.
func (b *binder) decorrelate(n Node, outer []*Col, at sql.Pos) (Node, *Shared, []*Col) {
	domain := &Shared{Cols: copies(outer), Name: "outer values"}
	n, keys := (&decorrelator{b, outer, domain, at}).push(n)
	return n, domain, keys
}

func (d *decorrelator) correlated(n Node) (found bool) {
	walk(n, func(_ Node, exprs []**Expr, _ []*Col) {
		found = found || slices.ContainsFunc(exprs, func(e **Expr) bool { return (*e).Reads(d.outer) })
	})
	return found
}

// rebind makes a node's own expressions read keys in place of the outer columns.
func (d *decorrelator) rebind(n Node, keys []*Col) {
	_, exprs, _ := n.parts()
	for _, e := range exprs {
		*e = (*e).substitute(d.outer, Refs(keys))
	}
}

// pushBelow rewrites a node's one input, and rebinds the node.
func (d *decorrelator) pushBelow(n Node) (keys []*Col) {
	inputs, _, _ := n.parts()
	*inputs[0], keys = d.push(*inputs[0])
	d.rebind(n, keys)
	return keys
}

func (d *decorrelator) push(n Node) (Node, []*Col) {
	if !d.correlated(n) {
		return d.pushInner(&Inner{Inputs: []Node{n}})
	}
	switch n := n.(type) {
	case *Inner:
		return d.pushInner(n)
	case *Filter:
		return d.pushInner(&Inner{[]Node{n.Input}, n.Conds})
	case *Aggregate:
		return d.pushAggregate(n)
	case *Join:
		return d.pushJoin(n)
	case *Union:
		keys := copies(d.outer)
		n.Cols = slices.Concat(n.Cols, keys)
		for i, input := range n.Inputs {
			node, own := d.push(input.Node)
			n.Inputs[i] = Relation{node, slices.Concat(input.Cols, own)}
		}
		return n, keys
	case *Window:
		keys := d.pushBelow(n)
		n.Partition = append(Refs(keys), n.Partition...)
		return n, keys
	case *Sort:
		keys := d.pushBelow(n)
		if n.Limit == NoLimit && n.Offset == 0 {
			return n, keys
		}
		return d.firstRows(n.Input, Refs(keys), n.Order, n.Offset, n.Limit), keys
	case *Recursive:
		d.failAs(sql.CodeUnsupported, d.at, "a recursive CTE cannot read an outer query's columns; compute it at the top and join it")
		return n, copies(d.outer)
	default:
		return n, d.pushBelow(n)
	}
}

func (d *decorrelator) pushInner(n *Inner) (Node, []*Col) {
	var keys []*Col
	for i, input := range n.Inputs {
		if !d.correlated(input) {
			continue
		}
		var own []*Col
		if n.Inputs[i], own = d.push(input); keys == nil {
			keys = own
		} else {
			n.Conds = append(n.Conds, matching(Refs(keys), own)...)
		}
	}
	if keys == nil {
		domain := d.read(d.domain)
		n.Inputs, keys = append(n.Inputs, domain.Node), domain.Cols
	}
	d.rebind(n, keys)
	return n, keys
}

func (d *decorrelator) pushAggregate(n *Aggregate) (Node, []*Col) {
	if n.Sets != nil {
		d.failAs(sql.CodeUnsupported, d.at, "a subquery with grouping sets cannot read an outer query's columns; join it instead")
	}
	global := len(n.Keys) == 0
	inner := d.pushBelow(n)
	keys := copies(inner)
	for i, key := range keys {
		n.Keys = append(n.Keys, Def{key, ref(inner[i])})
	}
	if !global {
		return n, keys
	}
	// Without GROUP BY there is a row even for outer values that match nothing, and its counts are 0.
	domain := d.read(d.domain)
	all := &Project{Input: &Join{Kind: Left, Left: domain.Node, Right: n, Conds: matching(Refs(domain.Cols), keys)}}
	for _, agg := range n.Aggs {
		if agg.Func.Name == "count" {
			counted := &Col{agg.Col.Name, bigint}
			all.Defs = append(all.Defs, Def{agg.Col, operation(Coalesce, bigint, ref(counted), integer(0))})
			agg.Col = counted
		}
	}
	return all, domain.Cols
}

func (d *decorrelator) pushJoin(n *Join) (Node, []*Col) {
	keys := d.pushBelow(n)
	if n.Kind != Full && !d.correlated(n.Right) {
		return n, keys
	}
	var rightKeys []*Col
	n.Right, rightKeys = d.push(n.Right)
	n.Conds = append(n.Conds, matching(Refs(keys), rightKeys)...)
	if n.Kind != Full {
		return n, keys
	}
	merged, either := copies(keys), &Project{Input: n}
	for i, col := range merged {
		either.Defs = append(either.Defs, Def{col, operation(Coalesce, col.Type, ref(keys[i]), ref(rightKeys[i]))})
	}
	return either, merged
}
