package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// This file handles tables whose rows are versions of entities: see the catalog's business_key.

// checkBusinessKey declines a table whose business key the caller may not read.
func checkBusinessKey(table *model.Table) error {
	if len(table.Def.BusinessKey) > 0 && (len(table.BusinessKey) == 0 || len(table.Key) == 0) {
		return unanswerable("The rows of %s are versions, and the key that tells them apart cannot be read.",
			table.Short)
	}
	return nil
}

// findCurrentFlag returns the column is_current of table, or nil.
func findCurrentFlag(table *model.Table) *model.Column {
	for _, column := range table.Columns {
		if column.IsBoolean() && words.Key(column.Words()) == "iscurrent" {
			return column
		}
	}
	return nil
}

// hasUnkeyedVersions reports whether table has rows that are not current, and no business key to group them by.
func (s *session) hasUnkeyedVersions(table *model.Table) bool {
	flag := findCurrentFlag(table)
	if flag == nil || len(table.Def.BusinessKey) > 0 {
		return false
	}
	scope := model.NewScope(table)
	hasOldVersions, err := s.Any(s.ctx, scope, "NOT "+scope.Column(nil, flag))
	s.recordError(err)
	return hasOldVersions
}

// checkVersionedRelation declines a relation that would miss the rows related to earlier versions of the rows.
func (r *rows) checkVersionedRelation(relation model.Relation) error {
	table := r.table
	if len(relation.Prefix) > 0 {
		table = relation.Prefix[0].To
	}
	if (relation.IsChild() || relation.IsLink) && r.hasUnkeyedVersions(table) {
		return unanswerable(
			"%s has several versions of a %s. Give it a business_key in the catalog to relate rows to all of them.",
			table.Short,
			table.Noun,
		)
	}
	return nil
}

// selectLatestVersions returns a query with the latest version of each entity of table. Its outputs are key_1,
// key_2 and so on for the columns key, and value for the column value.
func selectLatestVersions(table *model.Table, key []*model.Column, value *model.Column) string {
	scope := model.NewScope(table)
	var order []string
	if column := findCurrentFlag(table); column != nil {
		order = append(order, scope.Column(nil, column)+" DESC")
	}
	for _, column := range append([]*model.Column{table.ValidFrom}, table.Key...) {
		if column != nil {
			order = append(order, scope.Column(nil, column)+" DESC")
		}
	}
	items := []string{
		as(scope.Column(nil, value), "value"),
		as("row_number() OVER (PARTITION BY "+strings.Join(scope.ReadKey(nil, table.BusinessKey), ", ")+
			" ORDER BY "+strings.Join(order, ", ")+")", "recency"),
	}
	for i, reference := range scope.ReadKey(nil, key) {
		items = append(items, as(reference, fmt.Sprint("key_", i+1)))
	}
	versions := &block{from: scope.From()}
	latest := &block{from: nested(versions.query(items), "versions"), where: []string{model.Name("recency") + " = 1"}}
	return latest.query([]string{"*"})
}

// hasPlaceholderRow reports whether table has the row with the key -1 that warehouses add for unknown references,
// and no other negative key.
func (s *session) hasPlaceholderRow(table *model.Table) bool {
	if table.IsDerived() || len(table.Key) != 1 || !table.Key[0].Type.IsInteger() {
		return false
	}
	hasRow, err := s.HasMinimum(s.ctx, table.Key[0], -1)
	s.recordError(err)
	return hasRow
}

// hasNonEntityRows reports whether keepEntityRows may drop rows of table.
func (s *session) hasNonEntityRows(table *model.Table) bool {
	return len(table.Def.BusinessKey) > 0 || findCurrentFlag(table) != nil || s.hasPlaceholderRow(table)
}

// keepEntityRows keeps one row for each entity: it drops a placeholder and, unless conditions pick the versions,
// earlier versions.
func (r *rows) keepEntityRows(conditions []*condition) {
	table := r.table
	if r.hasPlaceholderRow(table) {
		r.where = append(r.where, r.scope.Column(nil, table.Key[0])+" <> -1")
		r.note("The placeholder row of %s, whose key is -1, is left out.", table.Short)
	}
	if slices.ContainsFunc(conditions, r.selectsVersions) {
		return
	}
	if r.hasUnkeyedVersions(table) {
		r.where = append(r.where, r.scope.Column(nil, findCurrentFlag(table)))
		r.note("Only the current rows of %s are taken.", table.Short)
	}
	if r.recordError(checkBusinessKey(table)); len(table.BusinessKey) == 0 || r.err != nil {
		return
	}
	alias := r.joinSubquery(
		selectLatestVersions(table, table.Key, table.Key[0]),
		r.scope.ReadKey(nil, table.Key),
		equalOperator,
	)
	r.where, r.hasOneVersion = append(r.where, model.Name(alias, "recency")+" IS NOT NULL"), true
	r.note("Each %s is taken once, in its latest version.", table.Noun)
}

// readLatestLabel returns the SQL of the label of an entity, given that of its business key. It returns label, the
// SQL of the version's own label, if no entity was ever renamed.
func (r *rows) readLatestLabel(table *model.Table, label string, businessKey []string) string {
	isConstant, err := r.DependsOn(r.ctx, table.Label, table.BusinessKey)
	if r.recordError(err); isConstant {
		return label
	}
	query := selectLatestVersions(table, table.BusinessKey, table.Label)
	return model.Name(r.joinSubquery(query, businessKey, equalOperator), "value")
}

// toEntityField returns the business key that f stands for if f identifies or names a version, and otherwise f.
func toEntityField(f model.Field) model.Field {
	column, role := f.Column, f.Role
	if column == nil {
		return f
	}
	if edge := column.Edge; edge != nil {
		column, role = edge.ToColumns[0], cmp.Or(role, edge.Role)
	}
	if table := column.Table; len(table.BusinessKey) == 1 && (column.IsKey() || column == table.Label) {
		return model.Field{Column: table.BusinessKey[0], Role: role}
	}
	return f
}

// selectsVersions reports whether k picks among the versions itself: by their validity, or by a column that marks them.
func (r *rows) selectsVersions(k *condition) bool {
	markers := append([]*model.Column{findCurrentFlag(r.table)}, r.table.ValidFrom, r.table.ValidTo)
	return slices.ContainsFunc(k.listLocal(), func(k *condition) bool {
		return k.isActive && k.related == nil || slices.ContainsFunc(k.left.listFields(), func(f model.Field) bool {
			return f.Column != nil && slices.Contains(markers, f.Column)
		})
	})
}
