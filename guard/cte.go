package guard

import (
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/sql/resolver"
)

// cteSuffix ends the name of every CTE that is sent to another system.
const cteSuffix = "_cte"

// renameCTEs gives each CTE a name that no other CTE and no table has. Otherwise one could stand in
// for a table that a row filter reads or, in a database that scopes CTEs in its own way, a hidden
// table could stand in for it.
func (g *Guard) renameCTEs(ctes []*sql.CTE, visible *schema) {
	if len(ctes) == 0 {
		return
	}
	taken := make(map[string]bool, len(ctes))
	isFree := func(name string) bool {
		key := strings.ToLower(name)
		return resolver.IsPortableName(name) && !taken[key] && visible.byLast[key] == nil &&
			g.access.reach.byLast[key] == nil
	}
	for i, cte := range ctes {
		name := cte.Name.Name
		if g.external && !strings.HasSuffix(name, cteSuffix) || !isFree(name) {
			name += cteSuffix
		}
		for n := i + 1; !isFree(name); n++ {
			name = "q" + strconv.Itoa(n) + cteSuffix
		}
		cte.Name.Name, taken[strings.ToLower(name)] = name, true
	}
}
