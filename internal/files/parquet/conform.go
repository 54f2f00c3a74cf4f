package parquet

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
)

// conform gives values exactly the type to, from which theirs may differ in layout or in its nested fields' names.
func conform(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	from := data.DataType()
	nested, isNested := to.(arrow.NestedType)
	switch {
	case from.ID() == arrow.DICTIONARY:
		coded := array.NewDictionaryData(data)
		entries, err := conform(coded.Dictionary().Data(), to)
		if err != nil {
			return nil, err
		}
		values, err := compute.TakeArray(context.Background(), array.MakeFromData(entries), coded.Indices())
		if err != nil {
			return nil, err
		}
		return values.Data(), nil
	case from.ID() == arrow.DECIMAL64 && to.ID() == arrow.DECIMAL128 && sameScale(from, to):
		return decimalConversion(arrow.PrimitiveTypes.Int64, to)(data)
	case isNested && from.ID() == to.ID() && len(data.Children()) == nested.NumFields():
		children := make([]arrow.ArrayData, nested.NumFields())
		for i, field := range nested.Fields() {
			var err error
			if children[i], err = conform(data.Children()[i], field.Type); err != nil {
				return nil, err
			}
		}
		return array.NewData(to, data.Len(), data.Buffers(), children, data.NullN(), data.Offset()), nil
	case arrow.TypeEqual(from, to):
		return data, nil
	}
	return nil, fmt.Errorf("values of type %s cannot be written as %s", from, to)
}
