package agent

import (
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lakecopilot/lakecopilot/planner"
)

// schemaOf describes a Go type. One that JSON Schema cannot describe is any object.
func schemaOf(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		// The empty schema would be written as true, which some clients reject.
		reflect.TypeFor[any]():              {Description: "any JSON value"},
		reflect.TypeFor[planner.Request]():  buildRequestSchema(),
		reflect.TypeFor[[]planner.Filter](): buildBriefFiltersSchema(),
		// Some clients reject an object without properties.
		reflect.TypeFor[storedRequest](): {Type: "object", Properties: map[string]*jsonschema.Schema{
			"metrics": {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		}},
	}})
	if err != nil {
		return &jsonschema.Schema{Type: "object"}
	}
	return withOneType(schema)
}

// withOneType drops the "null" that is inferred for slices and pointers.
func withOneType(s *jsonschema.Schema) *jsonschema.Schema {
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	return s
}

// forInput reduces a schema to what every client and model provider accepts.
func forInput(s *jsonschema.Schema) *jsonschema.Schema {
	s.AdditionalProperties = nil
	for _, property := range s.Properties {
		forInput(property)
	}
	if s.Items != nil {
		forInput(s.Items)
	}
	return withOneType(s)
}

// buildRequestSchema returns the schema of planner.Request without recursion, which some clients reject. To keep it
// short, a filter is described only under "filters", and the keys of a step only at the top level.
func buildRequestSchema() *jsonschema.Schema {
	fields := reflect.VisibleFields(reflect.TypeFor[planner.Request]())
	fields = slices.DeleteFunc(fields, func(field reflect.StructField) bool { return field.Name == "Steps" })
	schema, err := jsonschema.ForType(reflect.StructOf(fields), nil)
	if err != nil {
		return &jsonschema.Schema{Type: "object"}
	}
	step := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, Required: []string{"name"}}
	for name, property := range schema.Properties {
		step.Properties[name] = &jsonschema.Schema{Type: withOneType(property).Type}
		if property.Items == nil {
			continue
		}
		step.Properties[name].Items = abbreviateSchema(property.Items)
		for _, nested := range append(slices.Collect(maps.Values(property.Items.Properties)), property) {
			if item := nested.Items; item != nil && item.Properties["op"] != nil &&
				nested != schema.Properties["filters"] {
				nested.Items = abbreviateSchema(item)
			}
		}
	}
	// A step may not have the first two, and rarely needs the others.
	for _, name := range []string{"verified", "explain", "compare", "periods", "average_over", "count_of", "fill"} {
		delete(step.Properties, name)
	}
	delete(schema.Properties, "name")
	schema.PropertyOrder = append(
		slices.DeleteFunc(schema.PropertyOrder, func(name string) bool { return name == "name" }),
		"steps",
	)
	schema.Properties["steps"] = &jsonschema.Schema{
		Type:        "array",
		Items:       step,
		Description: "named requests, like CTEs; later ones use one as entity, filter or step.column",
	}
	return schema
}

// buildBriefFiltersSchema describes filters outside a planner.Request by their keys, and refers to query_metrics.
func buildBriefFiltersSchema() *jsonschema.Schema {
	filter, err := jsonschema.For[planner.Filter](nil)
	if err != nil {
		return &jsonschema.Schema{Type: "array"}
	}
	for _, property := range filter.Properties {
		property.Description = ""
	}
	return &jsonschema.Schema{Type: "array", Items: filter, Description: "as in query_metrics"}
}

// abbreviateSchema returns the type of s with only its required properties, since some providers reject an object
// that has none.
func abbreviateSchema(s *jsonschema.Schema) *jsonschema.Schema {
	short := &jsonschema.Schema{Type: s.Type}
	if len(s.Required) > 0 {
		short.Properties = map[string]*jsonschema.Schema{}
	}
	for _, name := range s.Required {
		short.Properties[name] = &jsonschema.Schema{Type: s.Properties[name].Type}
	}
	return short
}
