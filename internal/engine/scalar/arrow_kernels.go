package scalar

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
)

// getArithmeticRegistry registers only arrow-go's arithmetic functions, which is quicker than its default registry.
var getArithmeticRegistry = sync.OnceValue(func() compute.FunctionRegistry {
	registry := compute.NewRegistry()
	compute.RegisterScalarArithmetic(registry)
	return registry
})

// newArrowFloatLoop returns the SIMD kernel of one of arrow-go's binary functions as a loop over slices. Unlike
// compute.CallFunction, it writes into the caller's memory.
func newArrowFloatLoop(functionName string) func(out, x, y []float64) error {
	double := arrow.PrimitiveTypes.Float64
	getKernel := sync.OnceValues(func() (exec.Kernel, error) {
		function, _ := getArithmeticRegistry().GetFunction(functionName)
		return function.DispatchExact(double, double)
	})
	return func(out, x, y []float64) error {
		kernel, err := getKernel()
		if err != nil || len(out) == 0 {
			return err
		}
		call := arrowCalls.Get().(*arrowCall)
		defer arrowCalls.Put(call)
		defer func() { *call = arrowCall{} }() // so that the pool retains no buffer
		for i, values := range [...][]float64{x, y, out} {
			span := &call.values[i].Array
			span.Type, span.Len, span.Buffers[1].Buf = double, int64(len(out)), arrow.GetBytes(values)
		}
		call.context = exec.KernelCtx{Ctx: context.Background(), Kernel: kernel}
		call.input = exec.ExecSpan{Len: int64(len(out)), Values: call.values[:2]}
		return kernel.(exec.NonAggKernel).Exec(&call.context, &call.input, &call.values[2].Array)
	}
}

// An arrowCall holds the arguments of a kernel, which would otherwise be allocated for each batch.
type arrowCall struct {
	context exec.KernelCtx
	input   exec.ExecSpan
	values  [3]exec.ExecValue // the operands and the result
}

var arrowCalls = sync.Pool{New: func() any { return new(arrowCall) }}
