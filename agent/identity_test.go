package agent_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/retrieve"
)

var durations = regexp.MustCompile(`"timing":\{.*?\}`)

// everyReply calls each tool in several ways, and returns all that the caller is told.
func everyReply(ctx context.Context, t *testing.T, a *agent.Agent) string {
	var told []string
	for _, call := range [][2]string{
		{"list_tables", `{}`}, {"list_metrics", `{}`},
		{"describe_table", `{"table": "trips"}`}, {"describe_table", `{"table": "stations"}`}, {"describe_table", `{"table": "rider"}`},
		{"search_docs", `{"query": "trips stations riders money paid address", "limit": 20}`},
		{"list_dimensions", `{"metrics": ["trip_count"]}`},
		{"list_dimensions", `{"metrics": ["trip_count"], "dimension": "station"}`},
		{"list_dimensions", `{"metrics": ["trip_count"], "dimension": "membership"}`},
		{"query_metrics", `{"metrics": ["trip_count"], "group_by": ["district"]}`},
		{"query_metrics", `{"metrics": ["trip_count"], "filters": [{"field": "station", "values": ["Town Hal"]}]}`},
		{"run_sql", `{"sql": "SELECT * FROM trips JOIN stations USING (station_id) ORDER BY trip_id"}`},
		{"run_sql", `{"sql": "SELECT * FROM rider"}`},
		{"ask", `{"question": "trips by station"}`}, {"ask", `{"question": "trips at Town Hal"}`}, {"ask", `{"question": "what tables are there?"}`},
	} {
		if reply, err := callTool(ctx, a, call[0], call[1]); err != nil {
			told = append(told, err.Error())
		} else {
			told = append(told, durations.ReplaceAllString(asJSON(t, reply), ""), reply.String())
		}
	}
	return strings.Join(told, "\n")
}

func TestNoToolTellsWhatARoleMayNotSee(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	everything := everyReply(t.Context(), t, a) // which also fills every cache
	for _, test := range []struct {
		identity agent.Identity
		hidden   []string
	}{
		{harbourManager, []string{"Old Market", "Town Hall", "Centre", "riders", "Annual"}},
		{centreManager, []string{"Lighthouse", "Harbour"}},
		{fleetPlanner, []string{"fare", "revenue", "Annual"}},
	} {
		told := everyReply(agent.WithIdentity(t.Context(), test.identity), t, a)
		for _, word := range test.hidden {
			assert.Contains(t, everything, word)
			assert.NotContains(t, told, word, test.identity)
		}
	}
	for _, word := range []string{"email", "example.com", "card_digits"} {
		assert.NotContains(t, everything, word)
	}
}

func TestRepliesDoNotDependOnHiddenRows(t *testing.T) {
	plain, altered := openBikes(t), openBikes(t)
	trips, err := os.OpenFile(filepath.Join(altered.root, "trips.csv"), os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = trips.WriteString("13;01/06/2025;1;1;Tandem;90;20,00;0417\n")
	require.NoError(t, err)
	require.NoError(t, trips.Close())

	options := agent.Options{Identity: harbourManager}
	assert.Equal(t, everyReply(t.Context(), t, plain.agent(t, options)), everyReply(t.Context(), t, altered.agent(t, options)))
}

func TestValuesFollowAChangeInTheTableThatFiltersThem(t *testing.T) {
	b := openBikes(t)
	a := b.agent(t, agent.Options{Identity: harbourManager})
	bikeTypes := func() []string {
		list, err := a.ListDimensions(t.Context(), agent.DimensionRequest{Dimension: "bike"})
		require.NoError(t, err)
		return list.Values
	}
	assert.Equal(t, []string{"Classic", "Electric"}, bikeTypes())
	require.NoError(t, os.WriteFile(filepath.Join(b.root, "stations.csv"), []byte("station_id,name,district,docks\n4,Lighthouse,Harbour,8\n"), 0o600))
	assert.Equal(t, []string{"Classic"}, bikeTypes())
}

func TestAnIdentityThatTheCatalogDoesNotKnowIsRefused(t *testing.T) {
	a := bikesAgent(t, agent.Options{})
	_, err := a.ListTables(agent.WithIdentity(t.Context(), agent.Identity{Role: "boss"}), agent.ListRequest{})
	require.ErrorContains(t, err, `no role "boss"`)
	assert.ErrorContains(t, a.CheckIdentity(agent.Identity{Role: "district_manager"}), `needs the attribute "district"`)
}

func TestDefaultRole(t *testing.T) {
	b := openBikes(t)
	b.catalog.DefaultRole = "district_manager"
	a := b.agent(t, agent.Options{})
	_, err := a.RunSQL(t.Context(), "SELECT COUNT(*) FROM trips")
	require.ErrorContains(t, err, `needs the attribute "district"`)

	result, err := a.RunSQL(agent.WithIdentity(t.Context(), agent.Identity{Attributes: harbourManager.Attributes}), "SELECT COUNT(*) FROM trips")
	require.NoError(t, err)
	assert.Equal(t, [][]any{{int64(5)}}, result.Rows)
	assert.Equal(t, []string{"This covers only what your role may see."}, result.Notes)
}

func TestARetrieverSharedBetweenRolesLeaksNothing(t *testing.T) {
	var shared retrieve.Retriever
	a := bikesAgent(t, agent.Options{NewRetriever: func(_ context.Context, docs []retrieve.Document) (retrieve.Retriever, error) {
		if shared == nil {
			shared = retrieve.NewIndex(docs)
		}
		return shared, nil
	}})
	found, err := a.SearchDocs(t.Context(), agent.SearchRequest{Query: "fare"})
	require.NoError(t, err)
	require.Contains(t, found.String(), "SUM(fare)")

	found, err = a.SearchDocs(agent.WithIdentity(t.Context(), fleetPlanner), agent.SearchRequest{Query: "fare"})
	require.NoError(t, err)
	assert.NotContains(t, found.String(), "fare")
}
