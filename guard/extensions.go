package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql/parser"
	"github.com/lakecopilot/lakecopilot/internal/sql/resolver"
)

// compileExtensions validates what a policy adds to the allowlists.
func compileExtensions(policy Policy) (extensions resolver.Extensions, err error) {
	for _, name := range policy.Functions {
		parts := strings.Split(name, ".")
		if len(parts) > 2 ||
			slices.ContainsFunc(parts, func(part string) bool { return !resolver.IsPortableName(part) }) {
			return extensions, fmt.Errorf("function %q is not a plain name", name)
		}
		extensions.Functions = append(extensions.Functions, strings.ToLower(name))
	}
	for _, operator := range policy.Operators {
		if !parser.IsPostgresOperator(operator) {
			return extensions, fmt.Errorf("%q in Operators is not the name of an operator", operator)
		}
		extensions.Operators = append(extensions.Operators, operator)
	}
	for _, name := range policy.Types {
		path := splitName(name)
		if path == nil {
			return extensions, fmt.Errorf("%q in Types is not the name of a type", name)
		}
		extensions.Types = append(extensions.Types, path)
	}
	return extensions, nil
}

// addEnumTypes returns extensions with the enums of the visible columns among its types.
func addEnumTypes(extensions resolver.Extensions, visible *schema) resolver.Extensions {
	extensions.Types = slices.Clone(extensions.Types)
	added := map[string]bool{}
	for _, t := range visible.tables {
		for _, c := range t.columns {
			if name := strings.TrimSuffix(c.NativeType, "[]"); c.Enum && !added[name] {
				added[name], extensions.Types = true, append(extensions.Types, splitName(name))
			}
		}
	}
	return extensions
}
