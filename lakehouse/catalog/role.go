package catalog

import (
	"maps"
	"path"
	"slices"
)

// A Role narrows what its callers see. It never shows unlisted data, and personal data only by Reveal.
type Role struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description,omitempty"`
	// RowFilters maps a table to the predicate that its rows must meet, such as "region = :region",
	// where :region is an attribute of the caller. A filter follows references to the tables that
	// point to the filtered one.
	RowFilters map[string]string `yaml:"row_filters,omitempty"`
	// Masks maps a table.column to the expression that is read in its place.
	Masks map[string]string `yaml:"masks,omitempty"`
	// Grants names the tables that the role sees whole. A role with row filters or grants sees no
	// table that is neither filtered nor granted.
	Grants []string `yaml:"grants,omitempty,flow"`
	// Hide names each table, or table.column, that does not exist for the role.
	Hide []string `yaml:"hide,omitempty,flow"`
	// Reveal names each table.column marked as PII that the role may read.
	Reveal []string `yaml:"reveal,omitempty,flow"`
	// Documents grants documents by their source: each entry is a file, a directory or a [path.Match] pattern. A role
	// with row filters, grants or documents reads no other document.
	Documents []string `yaml:"documents,omitempty,flow"`
}

// CanReadDocument reports whether the role may read the documents of a source, which is a path with slashes.
// The nil Role reads all.
func (r *Role) CanReadDocument(source string) bool {
	if r == nil || r.Documents == nil && len(r.RowFilters)+len(r.Grants) == 0 {
		return true
	}
	for name := path.Clean(source); name != "." && name != "/"; name = path.Dir(name) {
		for _, pattern := range r.Documents {
			pattern = path.Clean(pattern)
			if isMatch, _ := path.Match(pattern, name); isMatch || pattern == name { // Validate reports a bad pattern
				return true
			}
		}
	}
	return false
}

func (v *validator) role(at Path, r *Role) {
	v.distinctTargets(at.To("row_filters"), r.RowFilters)
	v.distinctTargets(at.To("masks"), r.Masks)
	for _, table := range slices.Sorted(maps.Keys(r.RowFilters)) {
		v.tableNamed(at.To("row_filters", table), table)
		if r.RowFilters[table] == "" {
			v.fault(at.To("row_filters", table), "the row filter on %s is empty", table)
		}
	}
	for _, column := range slices.Sorted(maps.Keys(r.Masks)) {
		v.qualifiedColumn(at.To("masks", column), column)
		if r.Masks[column] == "" {
			v.fault(at.To("masks", column), `the mask on %s is empty; write "NULL" in quotes to blank the column`, column)
		}
	}
	if len(r.RowFilters)+len(r.Grants) == 0 && (r.RowFilters != nil || r.Grants != nil) {
		v.fault(at, "role %s has empty grants or row_filters, and would see every table; name a table, or remove the key", r.Name)
	}
	for i, table := range r.Grants {
		v.tableNamed(at.To("grants", i), table)
	}
	for i, name := range r.Hide {
		if v.Table(name) == nil {
			v.qualifiedColumn(at.To("hide", i), name)
		}
	}
	for i, name := range r.Reveal {
		v.qualifiedColumn(at.To("reveal", i), name)
	}
	for i, pattern := range r.Documents {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			v.fault(at.To("documents", i), "%q is not a path or a pattern, such as docs/policies or docs/*.md", pattern)
		}
	}
}

// distinctTargets refuses two spellings of one name, since only one of their rules could apply.
func (v *validator) distinctTargets(at Path, rules map[string]string) {
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		if full := v.fullName(name); seen[full] {
			v.fault(at.To(name), "%s has two rules; write them as one", full)
		} else {
			seen[full] = true
		}
	}
}

// markBlankRules makes grants, row_filters or documents that a file leaves blank empty, not absent, which would allow
// all.
func (c *Catalog) markBlankRules() {
	for i := range c.Roles {
		role, at := &c.Roles[i], At("roles", i)
		if role.Grants == nil && c.document.Has(at.To("grants")) {
			role.Grants = []string{}
		}
		if role.Documents == nil && c.document.Has(at.To("documents")) {
			role.Documents = []string{}
		}
		if role.RowFilters == nil && c.document.Has(at.To("row_filters")) {
			role.RowFilters = map[string]string{}
		}
	}
}
