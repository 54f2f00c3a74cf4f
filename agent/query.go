package agent

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lakecopilot/lakecopilot/agent/internal/format"
	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

type statement struct {
	SQL string `json:"sql"`
}

// RunSQL is the tool run_sql. A query that the guard refuses gets a *guard.Refusal.
func (a *Agent) RunSQL(ctx context.Context, query string) (*Result, error) {
	return serve(ctx, a, "run_sql", statement{query}, func(ctx context.Context, s *scope) (*Result, error) {
		switch {
		case a.options.MetricsOnly:
			return nil, errors.New("SQL is switched off here; ask for metrics instead")
		case strings.TrimSpace(query) == "":
			return nil, errors.New("the argument sql is required")
		}
		result, err := s.query(ctx, query, a.options.MaxRows, a.options.MaxBytes)
		if err != nil && introspectionStatement().MatchString(query) {
			return nil, fmt.Errorf(
				"%w; call describe_table for a table's columns, row count and sample, or list_tables", err)
		}
		return result, s.addUnreadFileHint(ctx, query, err)
	})
}

// introspectionStatement matches the statements by which a model that knows DuckDB explores a database.
var introspectionStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(DESC|DESCRIBE|SUMMARIZE|SHOW|PRAGMA)\b`)
})

// query runs a query as the scope's identity.
func (s *scope) query(ctx context.Context, query string, maxRows, maxBytes int) (result *Result, err error) {
	g := s.guard
	if g == nil {
		policy := guard.Policy{
			Discover: discovery{ctx, s.engine}, Target: dialectOf(s.engine), Timezone: lakehouse.TimezoneFrom(ctx),
		}
		if g, err = guard.New(policy); err != nil {
			return nil, err
		}
	}
	result, verdict, err := runGuarded(ctx, g, s.engine, query, maxRows, maxBytes)
	if err != nil {
		return nil, s.tellable(ctx, verdict, err)
	}
	if slices.ContainsFunc(result.Tables, func(table Citation) bool { return s.narrowed(table.Name) }) {
		result.Notes = append(result.Notes, "This covers only what your role may see.")
	}
	if masked := s.masks.readBy(verdict); len(masked) > 0 {
		result.Notes = append(result.Notes,
			format.LabelList("Read through a mask, not as stored", lists.Map(masked, guard.ColumnRef.String)))
	}
	return result, nil
}

// runGuarded is the one way in which a query reaches an engine. The verdict is set even if the
// engine fails.
func runGuarded(ctx context.Context, g *guard.Guard, engine Engine, query string, maxRows, maxBytes int) (*Result, guard.Verdict, error) {
	start := time.Now()
	rowCap := min(maxRows, maxBytes/len("[0],")+1) // more rows could not fit
	if maxRows == unlimited {
		rowCap = guard.Unlimited
	}
	verdict, err := g.WithMaxRows(rowCap).Check(query)
	if err != nil {
		return nil, guard.Verdict{}, err
	}
	rows, err := engine.Query(ctx, verdict.SQL)
	if err != nil {
		return nil, verdict, engineError(err)
	}
	defer rows.Release()
	result, err := newResult(rows, lakehouse.TimezoneFrom(ctx), maxRows, maxBytes)
	if err != nil {
		return nil, guard.Verdict{}, err
	}
	result.SQL, result.Tables, result.Timing = query, citations(verdict.Tables, rows.Tables), since(start)
	return result, verdict, nil
}

// engineError drops a fault's position, which is in the guard's print of the query, and any hint at
// names, which may be those that only a row filter reads.
func engineError(err error) error {
	fault, ok := errors.AsType[*sql.Error](err)
	switch {
	case !ok:
		return err
	case fault.Code == sql.CodeUnknownTable || fault.Code == sql.CodeUnknownColumn:
		cause, _, _ := strings.Cut(fault.Message, ";")
		return &mismatch{cause, err}
	}
	return &guard.Refusal{Code: guard.Code(fault.Code), Reason: fault.Message}
}

// A mismatch is a name that the guard knows and the data does not.
type mismatch struct {
	cause string
	err   error
}

func (m *mismatch) Error() string { return "the catalog lists what the data lacks: " + m.cause }
func (m *mismatch) Unwrap() error { return m.err }

// citations gives the tables that the query names the versions that the engine read. Tables that only
// a row filter read are left out, since they may be hidden.
func citations(named []string, read []lakehouse.TableVersion) []Citation {
	cited := make([]Citation, 0, len(named))
	for _, name := range named {
		before := len(cited)
		for _, table := range read {
			if strings.EqualFold(table.Name, name) {
				cited = append(cited, newCitation(name, table.Version, table.IsSnapshot))
			}
		}
		if len(cited) == before {
			cited = append(cited, Citation{Name: name})
		}
	}
	return cited
}

func dialectOf(engine Engine) guard.Dialect {
	if server, ok := engine.(DialectEngine); ok {
		return server.Dialect()
	}
	return guard.Lakecopilot
}

func quoteTable(name string) string { return sql.QuotePath(strings.Split(name, ".")...) }
