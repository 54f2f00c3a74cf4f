package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog/draft"
)

// AddTo carries the project into a draft. If the draft has tables, only those are described, and what
// dbt declares replaces what was guessed. An empty draft gets the project's tables.
func (p *Project) AddTo(d *draft.Draft) {
	im := &importer{
		Draft: d, project: p, hasData: len(d.Catalog.Tables) > 0, sourcesByMetric: map[string][]metricSource{},
	}
	if !im.hasData {
		im.listTables()
	}
	for _, n := range p.nodes {
		im.describe(n)
	}
	for i := range p.models {
		im.addModel(&p.models[i])
	}
	for _, m := range im.models {
		im.addJoins(m)
	}
	im.dropStaleTimes()
	im.addMetrics()
	for _, query := range p.savedQueries {
		if err := im.addSavedQuery(query); err != nil {
			d.Notef("saved query "+query.Name, "not carried over: %v", err)
		}
	}
	d.Catalog.Tables = slices.DeleteFunc(d.Catalog.Tables, func(t catalog.Table) bool {
		if len(t.Columns) == 0 {
			d.Notef(t.Name, "left out, since dbt lists none of its columns")
		}
		return len(t.Columns) == 0
	})
}

type importer struct {
	*draft.Draft
	project *Project
	hasData bool // the tables and their columns are known, so dbt adds none
	models  []*model
	// sourcesByMetric lists what each imported metric aggregates, by its name in lower case.
	sourcesByMetric map[string][]metricSource
}

// name leaves out a schema that is a placeholder.
func (r relation) name() string {
	if r.Schema == "" || strings.ContainsAny(r.Schema, "${") {
		return r.Alias
	}
	return r.Schema + "." + r.Alias
}

func (im *importer) listTables() {
	var relations []relation
	for _, n := range im.project.nodes {
		relations = append(relations, n.relation())
	}
	for _, m := range im.project.models {
		relations = append(relations, m.relation())
	}
	for _, r := range relations {
		if r.Alias != "" && im.Catalog.Table(r.name()) == nil {
			im.Catalog.Tables = append(im.Catalog.Tables, catalog.Table{Name: r.name()})
		}
	}
}

// table finds a relation by its full name or else, since a lake's folders are seldom named as the
// warehouse's schemas are, by its own name if no other relation or table shares that.
func (im *importer) table(r relation) *catalog.Table {
	if t := im.Catalog.Table(r.name()); t != nil {
		return t
	}
	namesake := func(n node) bool { return strings.EqualFold(n.relation().Alias, r.Alias) && n.Schema != r.Schema }
	if slices.ContainsFunc(im.project.nodes, namesake) {
		return nil
	}
	return im.Catalog.Table(r.Alias)
}

func (im *importer) column(t *catalog.Table, name string) (*catalog.Column, error) {
	if c := t.Column(name); c != nil {
		return c, nil
	}
	if im.hasData || name == "" {
		return nil, fmt.Errorf("%s has no column %q", t.Name, name)
	}
	t.Columns = append(t.Columns, catalog.Column{Name: name, PII: draft.NamesPersonalData(t.Name, name)})
	return &t.Columns[len(t.Columns)-1], nil
}

var errNoTable = errors.New("no one table of that name is in the lake")

func (im *importer) describe(n node) {
	subject := "model " + n.Name
	t := im.table(n.relation())
	if t == nil {
		im.Notef(subject, "not carried over: %v", errNoTable)
		return
	}
	t.Description = cmp.Or(im.prose(subject, n.Description), t.Description)
	for _, declared := range n.Columns {
		c, err := im.column(t, strings.Trim(declared.Name, "\"`"))
		if err != nil {
			im.Notef(subject, "%v", err)
			continue
		}
		c.Description = cmp.Or(im.prose(subject, declared.Description), c.Description)
		c.PII = c.PII || declared.sayPersonal() || declared.Config.sayPersonal()
		if _, err := parser.ParseType(declared.DataType); err == nil && !im.hasData {
			c.Type = strings.ToLower(declared.DataType)
		}
	}
}

// prose drops a description that is still a template.
func (im *importer) prose(subject, description string) string {
	if strings.Contains(description, "{{") {
		im.Notef(subject, "descriptions with {{ ... }} are filled in only in manifest.json")
		return ""
	}
	return strings.TrimSpace(description)
}
