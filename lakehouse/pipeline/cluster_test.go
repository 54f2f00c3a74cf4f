package pipeline

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// unreachable is an engine that refuses the first statement.
type unreachable struct {
	Engine
	dialect string
}

func (u unreachable) DialectName() string { return u.dialect }

var errUnreachable = errors.New("no server")

func (unreachable) Query(context.Context, string) (*lakehouse.Result, error) {
	return nil, errUnreachable
}

func TestClusterRefusesBeforeAnyWork(t *testing.T) {
	for _, c := range []struct{ dialect, prefix, column, want string }{
		{"postgresql", "", "string", `not on "postgresql"`},
		{"trino", "a.b", "string", `the schema prefix "a.b"`},
		{"trino", "", "{normalize: [title]}", "Trino cannot convert v of silver.t: this call of initcap"},
		{"spark", "", `{type: timestamp, formats: ["%Y %j"]}`, `Spark cannot convert v of silver.t: the format "%Y %j"`},
		{"databricks", "dev_", `{type: timestamp, normalize: [squeeze], nulls: ["-"]}`, errUnreachable.Error()},
	} {
		l := newLake(t, "sources: {t: {path: t.csv}}\ntables: {silver.t: {from: bronze.t, columns: {v: "+c.column+"}}}")
		l.options.Cluster = &Cluster{Engine: unreachable{dialect: c.dialect}, SchemaPrefix: c.prefix}
		_, err := l.try()
		assert.ErrorContains(t, err, c.want)
	}
}
