package mcpadapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakecopilot/lakecopilot/agent"
)

// maxRemoteTools is as many as providers accept, with room for an agent's own.
const maxRemoteTools = 100

// RemoteOptions say which of a server's tools to take, and what to call them.
type RemoteOptions struct {
	// Only, if set, names the tools to take. Otherwise they are those that the server marks read-only.
	Only []string
	// Prefix goes before each name, to keep it apart from other tools.
	Prefix string
}

// RemoteTools returns the tools of the server at the other end of a session, for a model to call. They
// work while the session is open, with whatever rights the server gives it.
func RemoteTools(ctx context.Context, session *mcp.ClientSession, options RemoteOptions) ([]agent.Tool, error) {
	var tools []agent.Tool
	missing := slices.Clone(options.Only)
	unusable := regexp.MustCompile(`[^A-Za-z0-9_-]`) // MCP allows more in a name than providers do
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("listing the server's tools: %w", err)
		}
		readOnly := listed.Annotations != nil && listed.Annotations.ReadOnlyHint
		if taken := slices.Contains(options.Only, listed.Name) || len(options.Only) == 0 && readOnly; !taken {
			continue
		}
		if len(tools) == maxRemoteTools {
			return nil, fmt.Errorf("the server has more than %d tools; name those to use", maxRemoteTools)
		}
		schema := &jsonschema.Schema{}
		if err := recode(listed.InputSchema, schema); err != nil {
			return nil, fmt.Errorf("the schema of the tool %s: %w", listed.Name, err)
		}
		name := unusable.ReplaceAllString(options.Prefix+listed.Name, "_")
		tools = append(tools, agent.NewRawTool(name[:min(len(name), 64)], listed.Title, listed.Description, schema, remoteCall(session, listed.Name)))
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == listed.Name })
	}
	switch {
	case len(missing) > 0:
		return nil, fmt.Errorf("the server has no tool %s", strings.Join(missing, ", "))
	case len(tools) == 0:
		return nil, errors.New("the server marks none of its tools read-only; name those that a model may call")
	}
	return tools, nil
}

func remoteCall(session *mcp.ClientSession, name string) func(context.Context, json.RawMessage) (agent.Reply, error) {
	return func(ctx context.Context, arguments json.RawMessage) (agent.Reply, error) {
		arguments = json.RawMessage(cmp.Or(strings.TrimSpace(string(arguments)), "{}"))
		if !json.Valid(arguments) || arguments[0] != '{' {
			return nil, errors.New("the arguments are not a JSON object")
		}
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			return nil, err
		}
		var texts []string
		for _, content := range result.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				texts = append(texts, text.Text)
			}
		}
		if result.IsError {
			return nil, errors.New(cmp.Or(strings.Join(texts, "\n"), "the tool failed"))
		}
		if reply := knownReply(result.StructuredContent); reply != nil {
			return reply, nil
		}
		if len(texts) == 0 && result.StructuredContent != nil {
			encoded, err := json.Marshal(result.StructuredContent)
			return remoteText{string(encoded)}, err
		}
		return remoteText{strings.Join(texts, "\n")}, nil
	}
}

type remoteText struct {
	Text string `json:"text"`
}

func (t remoteText) String() string { return t.Text }

// knownReply recognises the rows of another Lakecopilot server, which then keep their sources.
func knownReply(structured any) agent.Reply {
	var answer agent.Answer
	if recode(structured, &answer) == nil && answer.Status != "" && answer.Docs != nil &&
		(answer.Result == nil || wellFormed(answer.Result)) {
		return &answer
	}
	var result agent.MetricResult
	switch {
	case recode(structured, &result) != nil || !wellFormed(&result.Result):
		return nil
	case result.Reading == "":
		return &result.Result
	}
	return &result
}

func wellFormed(r *agent.Result) bool {
	return r.SQL != "" && r.Tables != nil && len(r.Columns) > 0 &&
		!slices.ContainsFunc(r.Rows, func(row []any) bool { return len(row) != len(r.Columns) })
}

// recode turns decoded JSON into a type.
func recode(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}
