package lakehouse

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/source"
	"github.com/lakecopilot/lakecopilot/internal/sql/textorder"
)

// misordersOf gives, by name, why a column's order as text is not that of its values.
func misordersOf(schema *arrow.Schema) (reasons map[string]string) {
	for _, field := range schema.Fields() {
		if reason, ok := field.Metadata.GetValue(source.MisorderKey); ok {
			if reasons == nil {
				reasons = map[string]string{}
			}
			reasons[field.Name] = reason
		}
	}
	return reasons
}

func (p *prepared) checkOrder() error {
	hazards := textorder.Hazards{}
	for v, table := range p.tables {
		if v.misorders != nil {
			hazards[table] = v.misorders
		}
	}
	if err := textorder.Check(p.query, hazards, textorder.Options{}); err != nil {
		return err
	}
	return p.checkRawOrder()
}
