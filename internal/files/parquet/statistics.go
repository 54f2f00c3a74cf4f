package parquet

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/scalar"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/lakecopilot/lakecopilot/internal/source"
)

func (g *rowGroup) Range(column int) (low, high scalar.Scalar) {
	plan := g.plans[column]
	switch {
	case plan.node == nil && plan.constant != nil && plan.constant.IsValid():
		return plan.constant, plan.constant
	case plan.node == nil || plan.node.leaf == nil:
		return nil, nil
	}
	least, greatest := g.trustedStatistics(plan.node)
	low, high = plan.bound(least), plan.bound(greatest)
	if !arrow.IsFloating(plan.node.stored.ID()) {
		return low, high
	}
	// NaN sorts above every number, yet statistics leave it out; where they do not, they mean nothing.
	if low == nil || high == nil || isNaN(low) || isNaN(high) {
		return nil, nil
	}
	statistics := g.file.meta.RowGroups[g.index].Columns[plan.node.index].MetaData.Statistics
	if !statistics.IsSetNanCount() || statistics.GetNanCount() > 0 {
		return low, nil
	}
	return low, high
}

// trustedStatistics returns a leaf's encoded bounds if they were taken in the order of its type.
// A writer that shortens text keeps the bounds loose, as the format demands.
func (g *rowGroup) trustedStatistics(n *node) (least, greatest []byte) {
	meta, physical, logical := g.file.meta, n.leaf.PhysicalType(), n.leaf.LogicalType()
	statistics := meta.RowGroups[g.index].Columns[n.index].MetaData.Statistics
	order := schema.NewColumn(n.leaf, 0, 0).SortOrder()
	switch id := n.field.Type.ID(); {
	case statistics == nil, order == schema.SortUNKNOWN, physical == pq.Types.Int96, id == arrow.FLOAT16:
		return nil, nil
	case id == arrow.DECIMAL128 && physical == pq.Types.ByteArray: // shortened, it would be another number
		return nil, nil
	}
	// Writers have always agreed on the order of signed integers. Any other order must be declared.
	isSignedInteger := order == schema.SortSIGNED && (physical == pq.Types.Int32 || physical == pq.Types.Int64)
	if isSignedInteger && statistics.MinValue == nil && statistics.MaxValue == nil {
		return statistics.Min, statistics.Max
	}
	isDeclared := n.index < len(meta.ColumnOrders) && meta.ColumnOrders[n.index].IsSetTYPE_ORDER()
	if isSignedInteger || isDeclared && meta.WriterVersion().HasCorrectStatistics(physical, logical, metadata.EncodedStatistics{}, order) {
		return statistics.MinValue, statistics.MaxValue
	}
	return nil, nil
}

// bound converts an encoded value as the column's values are converted. It returns nil if it cannot.
func (p columnPlan) bound(encoded []byte) scalar.Scalar {
	buffers := [][]byte{append(make([]byte, 0, slack), encoded...)}
	if fixed, ok := p.node.stored.(arrow.FixedWidthDataType); !ok {
		buffers = [][]byte{arrow.GetBytes([]int32{0, int32(len(encoded))}), encoded}
	} else if len(encoded) != (fixed.BitWidth()+7)/8 {
		return nil
	}
	if encoded == nil {
		return nil
	}
	data, err := p.convert(source.NewData(p.node.stored, 1, nil, 0, nil, buffers...))
	if err != nil {
		return nil
	}
	if small, ok := data.DataType().(*arrow.Decimal64Type); ok {
		value := decimal128.FromI64(arrow.GetValues[int64](data, 1)[0])
		return scalar.NewDecimal128Scalar(value, &arrow.Decimal128Type{Precision: small.Precision, Scale: small.Scale})
	}
	value, err := scalar.GetScalar(array.MakeFromData(data), 0)
	if err != nil || !value.IsValid() {
		return nil
	}
	return value
}

func isNaN(value scalar.Scalar) bool {
	switch value := value.(type) {
	case *scalar.Float32:
		return math.IsNaN(float64(value.Value))
	case *scalar.Float64:
		return math.IsNaN(value.Value)
	}
	return false
}
