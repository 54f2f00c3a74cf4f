package lakehouse

import (
	"path"

	"github.com/lakecopilot/lakecopilot/internal/files"
)

// Format is the way in which a table is stored.
type Format string

// The formats.
const (
	Delta   Format = "delta"
	Iceberg Format = "iceberg"
	Parquet Format = "parquet"
	CSV     Format = "csv" // with any separator
	JSON    Format = "json"
	XLSX    Format = "xlsx" // a sheet of an Excel workbook
	// InMemory is the format of a table from Lake.Register.
	InMemory Format = "memory"

	// hudi is recognised only to be refused: its files, read without its log, give wrong totals.
	hudi Format = "Apache Hudi"
)

func formatOf(file string) Format {
	return [...]Format{
		files.Parquet: Parquet, files.CSV: CSV, files.JSON: JSON, files.Workbook: XLSX,
	}[files.GetKind(file)]
}

func (f Format) isText() bool { return f == CSV || f == JSON }

const parquetSuffix = ".parquet"

func hasParquetSuffix(name string) bool { return fold(path.Ext(name)) == parquetSuffix }
