package kernelbench

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
	arrowmath "github.com/apache/arrow-go/v18/arrow/math"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/aggregate"
	"github.com/lakecopilot/lakecopilot/internal/engine/scalar"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// Each benchmark has these variants:
//
//	engine        what the engine runs, writing into its arena. For float64 + and *, and for OR, that calls the kernel.
//	arrow-call    compute.CallFunction, which allocates its result
//	arrow-kernel  the kernel alone, resolved in advance and writing into a reused buffer
const rowCount = 4096

// An operand is one batch as a vector and as an Arrow array. For numbers, both use the same buffer.
type operand struct {
	vector vector.Vector
	array  arrow.Array
}

func generateNumbers[T int64 | float64](kind sql.Kind, seed uint64) operand {
	values, random := make([]T, rowCount), rand.New(rand.NewPCG(seed, 0))
	for i := range values {
		values[i] = T(1 + random.IntN(1_000_000))
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	data := array.NewData(arrow.GetDataType[T](), rowCount, buffers, nil, 0, 0)
	return operand{vector.New(sql.TypeOf(kind), values, nil), array.MakeFromData(data)}
}

func generateBooleans(seed uint64) operand {
	values, random := make([]bool, rowCount), rand.New(rand.NewPCG(seed, 0))
	for i := range values {
		values[i] = random.IntN(2) == 0
	}
	builder := array.NewBooleanBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return operand{vector.New(sql.TypeOf(sql.Boolean), values, nil), builder.NewArray()}
}

func generateOperands() (integers, floats []operand) {
	return []operand{generateNumbers[int64](sql.BigInt, 1), generateNumbers[int64](sql.BigInt, 2)},
		[]operand{generateNumbers[float64](sql.Double, 1), generateNumbers[float64](sql.Double, 2)}
}

func measure(b *testing.B, name string, run func(a *vector.Arena) error) {
	b.Run(name, func(b *testing.B) {
		var arena vector.Arena
		for mark := arena.Mark(); b.Loop(); arena.Release(mark) {
			if err := run(&arena); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rowCount, "ns/row")
	})
}

func measureBound(b *testing.B, name string, bound scalar.Bound, operands []operand) {
	var args []vector.Vector
	for _, o := range operands {
		args = append(args, o.vector)
	}
	measure(b, name+"/engine", func(a *vector.Arena) error {
		_, err := bound.Kernel(a, args)
		return err
	})
}

func measureCall(b *testing.B, name, function string, options compute.FunctionOptions, operands []operand) {
	var args []compute.Datum
	for _, o := range operands {
		args = append(args, compute.NewDatum(o.array))
	}
	measure(b, name+"/arrow-call", func(*vector.Arena) error {
		result, err := compute.CallFunction(context.Background(), function, options, args...)
		if err == nil {
			result.Release()
		}
		return err
	})
}

// resolveKernel returns a function that runs a binary kernel, and the array that it writes into.
func resolveKernel(
	b *testing.B, function string, result arrow.DataType, operands []operand,
) (func() error, arrow.Array) {
	registered, exists := compute.GetFunctionRegistry().GetFunction(function)
	require.True(b, exists, function)
	kernel, err := registered.DispatchExact(operands[0].array.DataType(), operands[1].array.DataType())
	require.NoError(b, err)
	input := &exec.ExecSpan{Len: rowCount, Values: make([]exec.ExecValue, len(operands))}
	for i, o := range operands {
		input.Values[i].Array.SetMembers(o.array.Data())
	}
	data := array.NewData(result, rowCount, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 8*rowCount))},
		nil, 0, 0)
	output, kernelContext := new(exec.ExecResult), &exec.KernelCtx{Ctx: b.Context(), Kernel: kernel}
	output.SetMembers(data)
	return func() error {
		return kernel.(exec.NonAggKernel).Exec(kernelContext, input, output)
	}, array.MakeFromData(data)
}

func BenchmarkArithmetic(b *testing.B) {
	integers, floats := generateOperands()
	for _, c := range []struct {
		name, operator, function string
		operands                 []operand
	}{
		{"int64-add", "+", "add", integers},
		{"int64-add-wrapping", "", "add_unchecked", integers},
		{"int64-multiply", "*", "multiply", integers},
		{"int64-divide", "//", "divide", integers},
		{"float64-add", "+", "add_unchecked", floats},
		{"float64-multiply", "*", "multiply_unchecked", floats},
		{"float64-divide", "/", "divide_unchecked", floats},
	} {
		if arg := (scalar.Arg{Type: c.operands[0].vector.Type}); c.operator != "" {
			bound, err := scalar.Bind(c.operator, []scalar.Arg{arg, arg}, scalar.Env{})
			require.NoError(b, err)
			measureBound(b, c.name, bound, c.operands)
		}
		measureCall(b, c.name, c.function, nil, c.operands)
		run, _ := resolveKernel(b, c.function, c.operands[0].array.DataType(), c.operands)
		measure(b, c.name+"/arrow-kernel", func(*vector.Arena) error { return run() })
	}
}

func BenchmarkComparison(b *testing.B) {
	integers, floats := generateOperands()
	for _, operands := range [][]operand{integers, floats} {
		name := operands[0].array.DataType().Name() + "-less"
		measure(b, name+"/engine", func(a *vector.Arena) error {
			scalar.Compare(a, sql.Lt, operands[0].vector, operands[1].vector)
			return nil
		})
		measureCall(b, name, "less", nil, operands)
		run, bitmap := resolveKernel(b, "less", arrow.FixedWidthTypes.Boolean, operands)
		measure(b, name+"/arrow-kernel", func(*vector.Arena) error { return run() })
		measure(b, name+"/arrow-kernel-unpacked", func(a *vector.Arena) error {
			if err := run(); err != nil {
				return err
			}
			_, err := vector.FromArrow(a, bitmap)
			return err
		})
	}
}

// BenchmarkCast has no arrow-kernel variant, since arrow-go does not export its cast kernels.
func BenchmarkCast(b *testing.B) {
	integers, floats := generateOperands()
	for _, c := range []struct {
		from    []operand
		to      sql.Kind
		options *compute.CastOptions
	}{
		{integers[:1], sql.Double, compute.UnsafeCastOptions(arrow.PrimitiveTypes.Float64)},
		{integers[:1], sql.Integer, compute.SafeCastOptions(arrow.PrimitiveTypes.Int32)},
		{floats[:1], sql.BigInt, compute.SafeCastOptions(arrow.PrimitiveTypes.Int64)},
		{integers[:1], sql.Varchar, compute.SafeCastOptions(arrow.BinaryTypes.String)},
	} {
		name := c.from[0].array.DataType().Name() + "-to-" + c.options.ToType.Name()
		bound, err := scalar.Env{}.Cast(c.from[0].vector.Type, sql.TypeOf(c.to), false)
		require.NoError(b, err)
		measureBound(b, name, bound, c.from)
		measureCall(b, name, "cast", c.options, c.from)
	}
}

// measureAggregate adds a batch to a single group, which is the only case that arrow-go has a kernel for.
func measureAggregate(b *testing.B, name, function string, input operand) {
	bound, err := aggregate.Bind(aggregate.Call{Name: function, Args: []scalar.Arg{{Type: input.vector.Type}}})
	require.NoError(b, err)
	state, groupIDs, args := bound.New(), make([]int32, rowCount), []vector.Vector{input.vector}
	state.Grow(1)
	measure(b, name+"/engine", func(a *vector.Arena) error {
		bound.Add(a, state, &aggregate.Groups{IDs: groupIDs}, args)
		return nil
	})
}

func BenchmarkAggregate(b *testing.B) {
	integers, floats := generateOperands()
	measureAggregate(b, "int64-sum", "sum", integers[0])
	measure(b, "int64-sum/arrow-kernel", func(*vector.Arena) error {
		arrowmath.Int64.Sum(integers[0].array.(*array.Int64))
		return nil
	})
	measureAggregate(b, "float64-sum", "sum", floats[0])
	measure(b, "float64-sum/arrow-kernel", func(*vector.Arena) error {
		arrowmath.Float64.Sum(floats[0].array.(*array.Float64))
		return nil
	})
	// arrow-go exports its minimum and maximum kernels only through Parquet's statistics, which compute both.
	measureAggregate(b, "int64-max", "max", integers[0])
	integerStatistics := metadata.NewInt64Statistics(
		schema.NewColumn(schema.NewInt64Node("x", parquet.Repetitions.Required, -1), 0, 0), memory.DefaultAllocator)
	measure(b, "int64-max/arrow-kernel", func(*vector.Arena) error {
		integerStatistics.Update(vector.Values[int64](integers[0].vector), 0)
		return nil
	})
	measureAggregate(b, "float64-max", "max", floats[0])
	floatStatistics := metadata.NewFloat64Statistics(
		schema.NewColumn(schema.NewFloat64Node("x", parquet.Repetitions.Required, -1), 0, 0), memory.DefaultAllocator)
	measure(b, "float64-max/arrow-kernel", func(*vector.Arena) error {
		floatStatistics.Update(vector.Values[float64](floats[0].vector), 0)
		return nil
	})
}

// BenchmarkBoolean merges two NULL masks. The engine has a byte for each row, which BitmapOr can treat as 8 bits.
func BenchmarkBoolean(b *testing.B) {
	operands := []operand{generateBooleans(1), generateBooleans(2)}
	measure(b, "or/engine", func(a *vector.Arena) error {
		vector.EitherNull(a, vector.Values[bool](operands[0].vector), vector.Values[bool](operands[1].vector))
		return nil
	})
	measureCall(b, "or", "or", nil, operands)
	x, y, out := make([]byte, rowCount), make([]byte, rowCount), make([]byte, rowCount)
	measure(b, "or/arrow-kernel", func(*vector.Arena) error {
		bitutil.BitmapOr(x, y, 0, 0, out, 0, 8*rowCount)
		return nil
	})
}

// BenchmarkRegistry times what the first use of a compute function costs a process.
func BenchmarkRegistry(b *testing.B) {
	for b.Loop() {
		compute.RegisterScalarArithmetic(compute.NewRegistry())
	}
}
