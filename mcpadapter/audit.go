package mcpadapter

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakecopilot/lakecopilot/agent"
)

// auditOtherTools records with a each call of a tool that no agent owns, however it was added to the server.
func auditOtherTools(a *agent.Agent, tools map[string]agent.Tool) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, ok := request.(*mcp.CallToolRequest)
			if !ok || call.Params == nil || tools[call.Params.Name].Owner() != nil {
				return next(ctx, method, request)
			}
			start := time.Now()
			result, err := next(ctx, method, request)
			name, callErr := call.Params.Name, err
			if reply, ok := result.(*mcp.CallToolResult); ok && reply != nil && reply.IsError {
				callErr = cmp.Or(reply.GetError(), errors.New("the tool reported an error"))
			} else if err != nil && tools[name].Name == "" {
				// the client chose the name, which must not become a metric's label
				name = "unknown"
			}
			a.RecordCall(ctx, name, call.Params.Arguments, start, callErr)
			return result, err
		}
	}
}
