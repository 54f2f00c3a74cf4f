package configfile_test

import (
	"errors"
	"fmt"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/configfile"
)

func ExampleError() {
	_, err := catalog.Parse([]byte(`tables:
  - name: orders
    primary_key: order_id
    columns: [{name: id}]`))
	if configError, ok := errors.AsType[*configfile.Error](err); ok {
		fmt.Println("line", configError.Line)
	}
	// Output: line 3
}

func ExampleFileOptions_WithDefaults() {
	options := configfile.FileOptions{DateOrder: "dmy"}
	options = options.WithDefaults(configfile.FileOptions{DateOrder: "mdy", Separator: ";"})
	fmt.Println(options.DateOrder, options.Separator)
	// Output: dmy ;
}
