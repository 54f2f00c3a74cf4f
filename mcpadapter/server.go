// Package mcpadapter serves an agent's tools over the Model Context Protocol.
//
// [NewServer] returns a server of the official Go SDK, to which the caller may add its own tools.
// Run it with [ServeStdio], on streamable HTTP with [Serve] or [NewHandler], or on any transport of the SDK.
package mcpadapter

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakecopilot/lakecopilot/agent"
)

// Options configure a server. The zero value is ready to use.
type Options struct {
	Name         string       // "lakecopilot" if empty
	Version      string       // that of the running program if empty
	Instructions string       // agent.Instructions if empty
	Logger       *slog.Logger // for the SDK's own messages, which are dropped if it is nil
}

// NewServer returns a server that offers the tools, the catalog as resources, and a few prompts.
// options may be nil.
func NewServer(tools []agent.Tool, options *Options) *mcp.Server {
	options = cmp.Or(options, &Options{})
	var server *mcp.Server
	server = mcp.NewServer(
		&mcp.Implementation{Name: cmp.Or(options.Name, "lakecopilot"), Version: cmp.Or(options.Version, programVersion())},
		&mcp.ServerOptions{
			Instructions: cmp.Or(options.Instructions, agent.Instructions(tools)),
			Logger:       options.Logger,
			// Left nil, these would advertise listChanged, and clients would hold a request open for it.
			Capabilities: &mcp.ServerCapabilities{
				Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{},
				Prompts:    &mcp.PromptCapabilities{},
				Extensions: map[string]any{appExtension: struct{}{}},
			},
			GetSessionID: func() string { return newSessionID(server) },
			// What one role is told must not be cached for another.
			SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
		})
	server.AddReceivingMiddleware(recoverPanics, refuseUnownedSessions)
	byName := make(map[string]agent.Tool, len(tools))
	for _, tool := range tools {
		server.AddTool(definition(tool), handler(tool))
		byName[tool.Name] = tool
	}
	if i := slices.IndexFunc(tools, func(tool agent.Tool) bool { return tool.Owner() != nil }); i >= 0 {
		server.AddReceivingMiddleware(auditOtherTools(tools[i].Owner(), byName))
	}
	addResources(server, byName)
	if slices.ContainsFunc(tools, hasAppView) {
		addAppResource(server)
	}
	addPrompts(server, byName)
	return server
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func definition(tool agent.Tool) *mcp.Tool {
	var meta mcp.Meta
	if hasAppView(tool) {
		meta = mcp.Meta{"ui": map[string]string{"resourceUri": appURI}}
	}
	return &mcp.Tool{
		Meta: meta, Name: tool.Name, Title: tool.Title, Description: tool.Description,
		InputSchema: tool.InputSchema(), OutputSchema: tool.OutputSchema(),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}

// handler reports every failure as a tool error, which the model sees and can act on. The tool checks
// its own arguments, and its reply's type is the source of the schema, so neither is validated again.
func handler(tool agent.Tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result := &mcp.CallToolResult{}
		reply, err := tool.Call(ctx, request.Params.Arguments)
		if err == nil && hasAppView(tool) {
			result.Meta, err = buildViewMeta(tool.Owner(), reply)
		}
		if err != nil {
			result.SetError(err)
		} else {
			result.StructuredContent = structured{omitDiagnostics(reply)}
			result.Content = []mcp.Content{&mcp.TextContent{Text: reply.String()}}
		}
		return result, nil
	}
}

// recoverPanics keeps the server alive through any handler's panic, since the SDK recovers none.
func recoverPanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("internal error in %s: %v", method, cause)}
			}
		}()
		growStack(0)
		return next(ctx, method, request)
	}
}

// growStack gives the request's new goroutine the stack that a query needs in one step. Doubling it
// several times from deep inside the parser costs a twentieth of a small query.
//
//go:noinline
func growStack(i int) byte {
	var frame [24 << 10]byte
	return frame[i]
}
