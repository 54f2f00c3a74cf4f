package eval_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent/eval"
	"github.com/lakecopilot/lakecopilot/planner"
)

func reconcile(t *testing.T, csv string, d eval.Dashboard) (*eval.Reconciliation, error) {
	k := newKiosk(t, csv)
	d.Table = "board"
	return eval.Reconcile(t.Context(), k.agent, d)
}

func TestReconcileFindsEachKindOfMismatch(t *testing.T) {
	for csv, want := range map[string]string{
		"City,Month,Net Revenue\nOslo,2024-01,13.504\nOslo,2024-02,7.25\nBergen,2024-02,3\nBergen,2024-01,0\n": "[]",
		"quarter,revenue,gross_revenue\n2024-Q1,23.75,27\n":                                                    "[]",
		"city,revenue\nOslo,20.75\nBergen,n/a\n":                                                               `[{[Bergen] revenue differs "n/a" 3.00 }]`,
		"year,revenue\n2024,23.75\n":                                                                           "[]",
		"revenue\n23.76\n":                                                                                     "[{[] revenue differs 23.76 23.75 0.01}]",
		"city,revenue\nOslo,20.75\n":                                                                           "[{[Bergen] revenue not in the dashboard  3.00 }]",
		"city,revenue\nOslo,20.75\nBergen,\n":                                                                  "[{[Bergen] revenue differs  3.00 }]",
		"city,revenue\nOslo,20.75\nBergen,3\nMoss,1\n":                                                         "[{[Moss] revenue not in the metrics 1.00  }]",
		"city,revenue\nOslo,20.75\nBergen,3\nBergen,3\n":                                                       "[{[Bergen] revenue repeated row 3.00  }]",
	} {
		report, err := reconcile(t, csv, eval.Dashboard{})
		require.NoError(t, err, csv)
		assert.Equal(t, want, fmt.Sprint(report.Mismatches), csv)
		assert.Equal(t, want == "[]", report.Check() == nil)
	}
}

func TestADashboardMayCoverPartOfTheData(t *testing.T) {
	report, err := reconcile(t, "when,takings,note\n2024-01-20,4.50,x\n", eval.Dashboard{
		Columns: map[string]string{"when": "day", "takings": "net_revenue"}, Ignore: []string{"note"},
		Filters: []planner.Filter{{Field: "city", Values: []string{"Oslo"}}}, From: "2024-01-10", Partial: true,
	})
	require.NoError(t, err)
	assert.Equal(t, []eval.ColumnCheck{{Column: "takings", Metric: "net_revenue", Cells: 1}}, report.Columns)
}

func TestNoColumnIsPassedOverSilently(t *testing.T) {
	_, err := reconcile(t, "city,revenue,tips\nOslo,20.75,1\n", eval.Dashboard{})
	assert.ErrorContains(t, err, "tips")
	_, err = reconcile(t, "city,tips\nOslo,1\n", eval.Dashboard{})
	assert.ErrorContains(t, err, "no column of board is named as a metric")
	_, err = reconcile(t, "city,revenue\nOslo,1\n", eval.Dashboard{Ignore: []string{"tips"}})
	assert.ErrorContains(t, err, `board has no column "tips"`)
}
