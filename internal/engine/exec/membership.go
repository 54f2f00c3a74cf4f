package exec

import (
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

const (
	// maxMaskRatio is the most bytes of a membership mask for each row that it tests.
	maxMaskRatio = 8
	// maskBudgetDivisor bounds all the membership masks of a query, which only save time, to a fraction of its budget.
	maskBudgetDivisor = 16
)

// newMembershipCheck compiles "key is among members" into a mask over the codes of a stored integer column. It returns
// nil for any other key, or if the mask would be too large.
func (p *pipeline) newMembershipCheck(key *plan.Expr, members vector.Vector) *check {
	at := p.bound[key.Col]
	if at.column == nil || !vector.Holds[int64](members) {
		return nil
	}
	path, base := at.column.GetIntegerCodes()
	if len(path) == 0 {
		return nil
	}
	size := path[len(path)-1].Size
	availableBytes := p.x.Account.Limit()/maskBudgetDivisor - p.x.maskBytes
	if float64(size) > min(maxMaskRatio*p.rows, float64(availableBytes), 1<<30) ||
		p.x.Account.Charge(int64(size)) != nil {
		return nil
	}
	p.x.maskBytes += int64(size)
	mask, count := vector.Make[bool](int(size)+1), 0
	for i, member := range vector.Values[int64](members) {
		if code := uint64(member - base); code < size && !members.IsNull(i) {
			mask[code], count = true, count+vector.Bit(!mask[code])
		}
	}
	share := float64(count) / float64(min(size, uint64(p.parts[at.part].size))+1)
	return &check{part: at.part, path: path, test: column.NewTest(mask, count, true), share: min(share, 1)}
}

// inCheck compiles x IN (...) as a membership check, or returns nil.
func (p *pipeline) inCheck(cond *plan.Expr) *check {
	if cond.Op != plan.InSet || len(cond.Args) > 1 || p.bound[cond.Args[0].Col].column == nil {
		return nil
	}
	if cond.Set == nil {
		return p.newMembershipCheck(cond.Args[0], cond.Value)
	}
	members, err := p.x.sharedRows(cond.Set)
	if err != nil || !vector.IsInt64(cond.Args[0].Type) { // the general check reports the error
		return nil
	}
	return p.newMembershipCheck(cond.Args[0], members.columns[0].All())
}

// maxReducingShare is the greatest share of the probe side's key range for which a semi-join reduction pays.
const maxReducingShare = 0.3

// reduce is a semi-join reduction. It turns the pending conditions into a stage, together with a test for the build
// side's values of each selective key, so that the rows which cannot match are dropped first. Through a
// union it does so in each branch. It skips the elements of probeKeys that are nil.
func (j *hashJoin) reduce(p *pipeline, probeKeys []*plan.Expr) {
	var implied checks
	for i, key := range probeKeys {
		if key == nil || j.nullEqual[i] && slices.Contains(j.buildKeys[i].Nulls, true) {
			continue
		}
		at := p.bound[key.Col]
		if at.column == nil {
			if key.Op == plan.Ref && at.part == 0 && !p.parts[0].optional {
				for _, branch := range p.branches {
					branchKeys := make([]*plan.Expr, len(probeKeys))
					branchKeys[i] = branch.exprs[at.slot]
					j.reduce(branch.pipeline, branchKeys)
				}
			}
			continue
		}
		if path, _ := at.column.GetIntegerCodes(); len(path) == 0 ||
			float64(j.index.Keys()) > maxReducingShare*min(float64(path[len(path)-1].Size), p.rows) {
			continue
		}
		if c := p.newMembershipCheck(key, j.buildKeys[i]); c != nil {
			c.isImplied, implied = true, append(implied, c)
		}
	}
	p.flushFilters(implied...)
}
