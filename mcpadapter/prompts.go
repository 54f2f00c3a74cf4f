package mcpadapter

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakecopilot/lakecopilot/agent"
)

// A prompt is offered if the tool that it needs is. Its text holds each argument as {name}.
type prompt struct {
	name, description, needs, text string
	arguments                      []*mcp.PromptArgument
}

var prompts = []prompt{
	{
		name: "explore", description: "Get to know the lake.", needs: "list_metrics",
		text: "Call list_metrics and list_tables. Tell me in a few sentences what this data covers, " +
			"then suggest five questions that its metrics can answer.",
	},
	{
		name: "explain_change", description: "Find what lies behind a change in a metric.", needs: "explain_change",
		arguments: []*mcp.PromptArgument{
			{Name: "metric", Description: "the metric that changed", Required: true},
			{Name: "period", Description: "when it changed, such as March 2025", Required: true},
		},
		text: "Call explain_change for {metric} in {period}; list_metrics has the metric's name. " +
			"Say where the change lies, " +
			"with sources and with any note on incomplete data, and do not claim a cause that the data cannot show.",
	},
	{
		name: "check_data", description: "Check whether the data is fresh and sound.", needs: "pipeline_health",
		text: "Call pipeline_health and job_runs. If a run failed or rejected more rows than usual, find the source and " +
			"rule with dq_results and contract_violations. Tell me whether today's numbers can be trusted.",
	},
}

func addPrompts(server *mcp.Server, tools map[string]agent.Tool) {
	for _, p := range prompts {
		if _, offered := tools[p.needs]; offered {
			server.AddPrompt(&mcp.Prompt{Name: p.name, Description: p.description, Arguments: p.arguments}, p.get)
		}
	}
}

func (p prompt) get(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	var replacements []string
	for _, argument := range p.arguments {
		value := request.Params.Arguments[argument.Name]
		if value == "" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the argument " + argument.Name + " is required"}
		}
		replacements = append(replacements, "{"+argument.Name+"}", value)
	}
	text := strings.NewReplacer(replacements...).Replace(p.text)
	return &mcp.GetPromptResult{Description: p.description, Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
}
