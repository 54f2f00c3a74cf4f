package resolver

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/dialect"
)

// call checks a call against the function table, and writes out its named window. In another
// dialect it checks only the name, and leaves the arguments to the database.
func (r *resolver) call(call *sql.Call, s *scope) {
	if call.Over != nil {
		r.inheritWindow(call, s)
	}
	function := sql.LookupFunction(call.Name)
	if function == nil || r.dialect != sql.DuckDB {
		if !r.isAllowedFunction(call) {
			advice := sql.DidYouMean(qualifyName(call), functionNames(r.dialect))
			if tableFuncArgs[call.Name] > 0 {
				advice = " here; it gives rows, so call it in FROM"
			}
			r.Failf(sql.CodeUnknownFunction, call.Pos, "no function %q%s", sql.Abbreviate(qualifyName(call)), advice)
		}
		return
	}
	count := len(call.Args)
	if call.WithinGroup && count < function.MinArgs {
		count += len(call.OrderBy)
	}
	r.checkArgCount(call.Pos, call.Name, count, function.MinArgs, function.MaxArgs)
	switch {
	case function.Kind == sql.WindowFunction && call.Over == nil:
		r.Failf(sql.CodeInvalid, call.Pos, "%s is a window function; add OVER (...)", call.Name)
	case function.Kind == sql.ScalarFunction &&
		(call.Over != nil || call.Distinct || call.Filter != nil || call.OrderBy != nil || call.IgnoreNulls):
		r.Failf(sql.CodeInvalid, call.Pos,
			"%s is not an aggregate, so it takes no DISTINCT, ORDER BY, FILTER or OVER", call.Name)
	}
	call.Name, call.WrittenName = function.Name, call.Name
}

func (r *resolver) checkArgCount(at sql.Pos, name string, count, least, most int) {
	if count >= least && (count <= most || most == sql.Variadic) {
		return
	}
	wanted := fmt.Sprintf("%d to %d arguments", least, most)
	switch {
	case most == sql.Variadic:
		wanted = fmt.Sprintf("%d or more arguments", least)
	case least == 1 && most == 1:
		wanted = "1 argument"
	case least == most:
		wanted = fmt.Sprintf("%d arguments", least)
	}
	usage := ""
	if function := sql.LookupFunction(name); function != nil && function.Params != "" {
		usage = fmt.Sprintf("; write %s(%s)", name, function.Params)
	}
	r.Failf(sql.CodeInvalid, at, "%s takes %s, not %d%s", name, wanted, count, usage)
}

func functionNames(d sql.Dialect) (names []string) {
	if d != sql.DuckDB {
		return slices.Sorted(maps.Keys(dialect.GetAllowlist(d).Functions))
	}
	for _, group := range sql.FunctionGroups() {
		for _, function := range group.Functions {
			names = append(append(names, function.Name), function.Aliases...)
		}
	}
	return names
}

// inheritWindow copies into a call's window what the named windows that it builds on say.
// A named window may build only on an earlier one.
func (r *resolver) inheritWindow(call *sql.Call, s *scope) {
	w, windows := call.Over, s.windows
	for w.Base.Name != "" && r.spend(call.Pos, len(windows)) {
		i := slices.IndexFunc(windows, func(named sql.NamedWindow) bool {
			return r.dialect.SameName(named.Name.Name, w.Base.Name)
		})
		if i < 0 {
			r.Failf(sql.CodeInvalid, call.Pos, "no window %q; define it in a WINDOW clause",
				sql.Abbreviate(w.Base.Name))
			return
		}
		copied, ok := r.Duplicate(&sql.Call{Pos: call.Pos, Over: windows[i].Window}).(*sql.Call)
		if !ok {
			return
		}
		base := copied.Over
		if w.PartitionBy != nil && base.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || w.Frame != nil && base.Frame != nil {
			r.Failf(sql.CodeInvalid, call.Pos, "a window cannot replace a clause of the window %q that it builds on",
				w.Base.Name)
		}
		w.Base, windows = base.Base, windows[:i]
		w.PartitionBy, w.OrderBy = append(w.PartitionBy, base.PartitionBy...), append(w.OrderBy, base.OrderBy...)
		if w.Frame == nil {
			w.Frame = base.Frame
		}
	}
}
