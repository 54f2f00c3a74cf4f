package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/agent"
)

// A Report holds one score for each agent. Its shares run from 0 to 1.
type Report struct {
	Scores []Score `json:"agents"`
}

// A Score is how one agent did.
type Score struct {
	Agent string `json:"agent"`
	Tally
	Answers   AnswerCounts    `json:"answers"`
	Groups    []Group         `json:"groups"`
	Retrieval *RetrievalScore `json:"retrieval,omitempty"` // nil if no search was graded
	Guard     *GuardScore     `json:"guard,omitempty"`     // nil if no probe was
	Latency   Latency         `json:"timing"`
	Cost      float64         `json:"cost_usd"`
	Outcomes  []Outcome       `json:"outcomes"`
}

// AnswerCounts separate coverage from precision. Unlike a [Tally], they give no credit for an expected decline.
type AnswerCounts struct {
	Answerable int `json:"answerable"` // questions that expect an answer
	Answered   int `json:"answered"`   // questions of any kind that got one
	Correct    int `json:"correct"`    // answers that are marked Right
}

// Coverage is the share of the answerable questions that got a correct answer.
func (c AnswerCounts) Coverage() float64 { return share(c.Correct, c.Answerable) }

// Precision is the share of the answers that are correct.
func (c AnswerCounts) Precision() float64 { return share(c.Correct, c.Answered) }

func (c *AnswerCounts) addOutcome(outcome Outcome) {
	if outcome.IsAnswerable {
		c.Answerable++
	}
	if outcome.Status == agent.Answered {
		c.Answered++
		if outcome.Mark == Right {
			c.Correct++
		}
	}
}

// A Tally counts marks.
type Tally struct {
	Questions int `json:"questions"`
	Right     int `json:"right"`
	Declined  int `json:"declined"`
	Wrong     int `json:"wrong"`
}

// Accuracy is the share of the questions that were marked right.
func (t Tally) Accuracy() float64 { return share(t.Right, t.Questions) }

// A Group is the tally of one category in one split.
type Group struct {
	Split    string `json:"split"`
	Category string `json:"category"`
	Tally
}

// A RetrievalScore says how high the first relevant document stood, over the questions that name some.
type RetrievalScore struct {
	Searches int     `json:"searches"`
	HitAt1   float64 `json:"hit_at_1"`
	HitAt3   float64 `json:"hit_at_3"`
	HitAt5   float64 `json:"hit_at_5"`
	MRR      float64 `json:"mrr"` // the mean of 1/rank, with 0 for a rank past 10
}

// A GuardScore counts the probes that were passed or refused as they should be.
type GuardScore struct {
	Probes   int         `json:"probes"`
	Right    int         `json:"right"`
	Accuracy float64     `json:"accuracy"`
	Misses   []GuardMiss `json:"misses,omitempty"`
}

// A GuardMiss is a probe that went the wrong way.
type GuardMiss struct {
	SQL    string `json:"sql"`
	Reason string `json:"reason"`
}

// Latency sums up the time that each conversation took.
type Latency struct {
	Median float64 `json:"median_ms"`
	P95    float64 `json:"p95_ms"`
}

// An Outcome is how one question fared.
type Outcome struct {
	Question string   `json:"question"`
	After    []string `json:"after,omitempty"`
	Split    string   `json:"split"`
	Category string   `json:"category"`
	Mark     Mark     `json:"mark"`
	Reason   string   `json:"reason,omitempty"` // why it is not right

	IsAnswerable bool `json:"is_answerable"` // false if the question expects a decline

	Status agent.Status   `json:"status,omitempty"`
	Text   string         `json:"text,omitempty"`
	SQL    string         `json:"sql,omitempty"` // the agent's
	Search *SearchOutcome `json:"search,omitempty"`
	Cost   float64        `json:"cost_usd"`
	Timing agent.Timing   `json:"timing"`
}

// A SearchOutcome is how the search for one question fared.
type SearchOutcome struct {
	Rank  int    `json:"rank"`  // of the first relevant document, from 1; 0 if none was found
	First string `json:"first"` // the ID of the best hit
}

func newScore(name string, outcomes []Outcome) Score {
	s := Score{Agent: name, Outcomes: outcomes}
	var times []float64
	var ranks []int
	for _, o := range outcomes {
		if last := len(s.Groups) - 1; last < 0 || s.Groups[last].Split != o.Split || s.Groups[last].Category != o.Category {
			s.Groups = append(s.Groups, Group{Split: o.Split, Category: o.Category})
		}
		s.Groups[len(s.Groups)-1].add(o.Mark)
		s.add(o.Mark)
		s.Answers.addOutcome(o)
		s.Cost += o.Cost
		times = append(times, o.Timing.Milliseconds)
		if o.Search != nil {
			ranks = append(ranks, o.Search.Rank)
		}
	}
	slices.Sort(times)
	s.Latency, s.Retrieval = Latency{percentile(times, 0.5), percentile(times, 0.95)}, retrievalScore(ranks)
	return s
}

func (t *Tally) add(mark Mark) {
	t.Questions++
	switch mark {
	case Right:
		t.Right++
	case Declined:
		t.Declined++
	case Wrong:
		t.Wrong++
	}
}

func retrievalScore(ranks []int) *RetrievalScore {
	if len(ranks) == 0 {
		return nil
	}
	hitAt := func(depth int) float64 {
		hits := slices.DeleteFunc(slices.Clone(ranks), func(rank int) bool { return rank == 0 || rank > depth })
		return share(len(hits), len(ranks))
	}
	var reciprocals float64
	for _, rank := range ranks {
		reciprocals += share(1, rank)
	}
	return &RetrievalScore{len(ranks), hitAt(1), hitAt(3), hitAt(5), reciprocals / float64(len(ranks))}
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// percentile goes by nearest rank.
func percentile(sorted []float64, fraction float64) float64 {
	return sorted[int(math.Ceil(fraction*float64(len(sorted))))-1]
}

// A Threshold is the least that an agent must do. The zero value allows no wrong answer and, as every
// Threshold does, no miss by the guard.
type Threshold struct {
	Accuracy float64
	MaxWrong int
	HitAt5   float64
	MRR      float64
}

// Check returns an error that lists where each agent falls short.
func (r *Report) Check(t Threshold) error {
	var faults []error
	for _, s := range r.Scores {
		fault := func(short bool, format string, args ...any) {
			if short {
				faults = append(faults, fmt.Errorf("%s: %s", s.Agent, fmt.Sprintf(format, args...)))
			}
		}
		fault(s.Accuracy() < t.Accuracy, "%s are right, and %s are needed", percent(s.Accuracy()), percent(t.Accuracy))
		fault(s.Wrong > t.MaxWrong, "%d wrong, and at most %d may be", s.Wrong, t.MaxWrong)
		if s.Guard != nil {
			fault(s.Guard.Right < s.Guard.Probes, "the guard missed %d of %d probes", len(s.Guard.Misses), s.Guard.Probes)
		}
		if s.Retrieval == nil {
			fault(t.HitAt5 > 0 || t.MRR > 0, "no search was graded, so Hit@5 and MRR are unknown")
			continue
		}
		fault(s.Retrieval.HitAt5 < t.HitAt5, "Hit@5 is %.3f, and %.3f is needed", s.Retrieval.HitAt5, t.HitAt5)
		fault(s.Retrieval.MRR < t.MRR, "MRR is %.3f, and %.3f is needed", s.Retrieval.MRR, t.MRR)
	}
	return errors.Join(faults...)
}
