package dialect

import (
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A rule says how a call is written in another dialect. It is one of
//
//	""             it cannot be
//	"="            as it is
//	"name"         under another name
//	"f($2, $1)"    as this expression, where $1 is the first argument and $all is all of them
//
// A rule's key is the function's name, alone or with "/" and the number of arguments, or with ":"
// and the text that is its first argument. An aggregate's clauses go to the aggregate in its rule.
type rule string

// sameEverywhere are the functions with one meaning in all dialects.
var sameEverywhere = strings.Fields(`abs acos asin atan atan2 ceil coalesce cos count cume_dist current_date degrees dense_rank exp
	first_value floor lag last_value lead ln log10 lower ltrim/1 max/1 min/1 nth_value ntile nullif percent_rank pi pow radians rank
	replace row_number rtrim/1 sign sin sqrt substring sum tan trim/1 upper`)

// countArgs is the first argument of each function from which on the dialects agree only about
// whole numbers above zero.
var countArgs = map[string]int{"substring": 1, "left": 1, "right": 1, "split_part": 2}

// outbound holds our functions in PostgreSQL, MySQL, SQLite, Spark and Trino. A rule that is "=" or a name holds both ways.
var outbound = map[string][sql.DialectCount - 1]rule{
	"approx_count_distinct": {"", "", "", "=", "approx_distinct"},
	"avg":                   {"CAST(avg($1) AS FLOAT8)", "avg(CAST($1 AS DOUBLE))", "=", "avg(CAST($1 AS DOUBLE))", "avg(CAST($1 AS DOUBLE))"},
	"bool_and":              {"=", "min(($1) <> 0)", "min(($1) <> 0)", "=", "="},
	"bool_or":               {"=", "max(($1) <> 0)", "max(($1) <> 0)", "=", "="},
	"corr":                  {"=", "", "", "=", "="},
	"count_if":              {countIf, countIf, countIf, countIf, countIf},
	"covar_pop":             {"=", "", "", "=", "="},
	"covar_samp":            {"=", "", "", "=", "="},
	"grouping":              {"=", "", "", "", "="},
	"grouping/1":            {"=", "", "", "=", "="},
	"median":                {"percentile_cont(0.5) WITHIN GROUP (ORDER BY $1)", "", "", "=", ""},
	"percentile_cont":       {"=", "", "", "=", ""},
	"percentile_disc":       {"=", "", "", "=", ""},
	"stddev_pop":            {"=", "=", "", "=", "="},
	"stddev_samp":           {"=", "=", "", "=", "="},
	"string_agg/2":          {"=", "", "group_concat", "", ""},
	"var_pop":               {"=", "=", "", "=", "="},
	"var_samp":              {"=", "=", "", "=", "="},

	"greatest":   {"=", "", "", "=", ""},
	"greatest/2": {"=", "coalesce(greatest($1, $2), $1, $2)", "coalesce(max($1, $2), $1, $2)", "=", "coalesce(greatest($1, $2), $1, $2)"},
	"least":      {"=", "", "", "=", ""},
	"least/2":    {"=", "coalesce(least($1, $2), $1, $2)", "coalesce(min($1, $2), $1, $2)", "=", "coalesce(least($1, $2), $1, $2)"},
	"if/3":       {"CASE WHEN $1 THEN $2 ELSE $3 END", "=", "iif", "=", "="},
	"log/1":      {"=", "log10($1)", "log10($1)", "log10($1)", "log10($1)"},
	"log2":       {"ln($1) / ln(2)", "=", "=", "=", "="},
	"round/1":    {"round(CAST($1 AS NUMERIC))", "round(CAST($1 AS DECIMAL(38,12)))", "=", "=", "="},
	"round/2":    {"round(CAST($1 AS NUMERIC), $2)", "round(CAST($1 AS DECIMAL(38,12)), $2)", "", "=", "="},
	"trunc/1":    {"=", "truncate($1, 0)", "=", "", "truncate"},
	"try_divide": {"CAST($1 AS FLOAT8) / nullif($2, 0)", tryDivide, tryDivide, tryDivide, tryDivide},

	"concat":      {"=", "concat_ws('', $all)", "concat_ws('', $all)", "concat_ws('', $all)", "concat_ws('', $all)"},
	"concat_ws":   {"=", "=", "", "=", "="},
	"ends_with":   {"right($1, length($2)) = $2", "", "", "endswith", "starts_with(reverse($1), reverse($2))"},
	"contains":    {"strpos($1, $2) > 0", "", "instr($1, $2) > 0", "instr($1, $2) > 0", "strpos($1, $2) > 0"},
	"left":        {"=", "=", "substr($1, 1, $2)", "=", "substr($1, 1, $2)"},
	"length":      {"=", "char_length", "=", "=", "="},
	"lpad/3":      {"=", "=", "", "=", "="},
	"ltrim/2":     {"=", "", "=", "=", "="},
	"md5":         {"=", "=", "", "=", "lower(to_hex(md5(to_utf8($1))))"},
	"repeat":      {"=", "=", "", "=", ""},
	"reverse":     {"=", "=", "", "=", "="},
	"right":       {"=", "=", "substr($1, -$2)", "=", "substr($1, -least($2, length($1)))"},
	"rpad/3":      {"=", "=", "", "=", "="},
	"rtrim/2":     {"=", "", "=", "=", "="},
	"split_part":  {"=", "", "", "=", "CASE WHEN $1 IS NOT NULL THEN coalesce(split_part($1, $2, $3), '') END"},
	"starts_with": {"=", "", "instr($1, $2) = 1", "startswith", "="},
	"strpos/2":    {"=", "instr", "instr", "instr", "="},
	"translate":   {"=", "", "", "=", "="},
	"trim/2":      {"=", "", "=", "=", "="},

	"now":                {"=", "", "", "=", "="},
	"date/1":             {"=", "=", "date($1)", "=", "="},
	"date_part:year":     datePart("YEAR", "%Y"),
	"date_part:month":    datePart("MONTH", "%m"),
	"date_part:day":      datePart("DAY", "%d"),
	"date_part:hour":     datePart("HOUR", "%H"),
	"date_part:minute":   datePart("MINUTE", "%M"),
	"date_part:quarter":  {"CAST(EXTRACT(QUARTER FROM $2) AS BIGINT)", "quarter($2)", "(CAST(strftime('%m', $2) AS INTEGER) + 2) / 3", "quarter($2)", "quarter($2)"},
	"date_part:week":     {"CAST(EXTRACT(WEEK FROM $2) AS BIGINT)", "weekofyear($2)", "", "weekofyear($2)", "week($2)"},
	"date_part:dow":      {"CAST(EXTRACT(DOW FROM $2) AS BIGINT)", "dayofweek($2) - 1", "CAST(strftime('%w', $2) AS INTEGER)", "dayofweek($2) - 1", "day_of_week($2) % 7"},
	"date_part:isodow":   {"CAST(EXTRACT(ISODOW FROM $2) AS BIGINT)", "weekday($2) + 1", "(CAST(strftime('%w', $2) AS INTEGER) + 6) % 7 + 1", "weekday($2) + 1", "day_of_week($2)"},
	"date_part:doy":      {"CAST(EXTRACT(DOY FROM $2) AS BIGINT)", "dayofyear($2)", "CAST(strftime('%j', $2) AS INTEGER)", "dayofyear($2)", "day_of_year($2)"},
	"date_trunc:year":    dateTrunc("CAST(makedate(year($2), 1) AS DATETIME)"),
	"date_trunc:quarter": dateTrunc("CAST(makedate(year($2), 1) + INTERVAL (quarter($2) - 1) QUARTER AS DATETIME)"),
	"date_trunc:month":   dateTrunc("CAST(date_format($2, '%Y-%m-01') AS DATETIME)"),
	"date_trunc:week":    dateTrunc("CAST(date($2) - INTERVAL (weekday($2)) DAY AS DATETIME)"),
	"date_trunc:day":     dateTrunc("CAST(date($2) AS DATETIME)"),
	"date_trunc:hour":    dateTrunc("CAST(date_format($2, '%Y-%m-%d %H:00:00') AS DATETIME)"),
	"date_diff:year":     partsBetween("YEAR", ""),
	"date_diff:quarter":  partsBetween("QUARTER", "4"),
	"date_diff:month":    partsBetween("MONTH", "12"),
	"epoch": {
		"CAST(EXTRACT(EPOCH FROM $1) AS FLOAT8)", "", "", "CAST(CAST($1 AS TIMESTAMP) AS DOUBLE)",
		"to_unixtime(CAST($1 AS TIMESTAMP(6) WITH TIME ZONE))",
	},
	"dayname":   {"to_char($1, 'FMDay')", "=", "", "", ""},
	"monthname": {"to_char($1, 'FMMonth')", "=", "", "", ""},
	"last_day":  {"date(date_trunc('month', CAST($1 AS TIMESTAMP)) + INTERVAL '1 month') - 1", "=", "", "=", "last_day_of_month"},
	"make_date/3": {
		"make_date(CAST($1 AS INTEGER), CAST($2 AS INTEGER), CAST($3 AS INTEGER))", "", "", "=", "date(format('%04d-%02d-%02d', $1, $2, $3))",
	},
	"date_diff:day": {
		"CAST($3 AS DATE) - CAST($2 AS DATE)", "datediff($3, $2)", "CAST(julianday(date($3)) - julianday(date($2)) AS INTEGER)",
		"datediff($3, $2)", "date_diff('day', date($2), date($3))",
	},
}

const (
	countIf   = "sum(CASE WHEN $1 THEN 1 WHEN NOT $1 THEN 0 END)"
	tryDivide = "CAST($1 AS DOUBLE) / nullif($2, 0)"
)

func datePart(part, sqliteFormat rule) [sql.DialectCount - 1]rule {
	extract := "EXTRACT(" + part + " FROM $2)"
	return [...]rule{"CAST(" + extract + " AS BIGINT)", extract, "CAST(strftime('" + sqliteFormat + "', $2) AS INTEGER)", extract, extract}
}

func dateTrunc(mysql rule) [sql.DialectCount - 1]rule {
	const ofTimestamp = "date_trunc($1, CAST($2 AS TIMESTAMP))"
	return [...]rule{ofTimestamp, mysql, "", "CAST(date_trunc($1, $2) AS TIMESTAMP_NTZ)", ofTimestamp}
}

// partsBetween counts the starts of a year, quarter or month from $2 to $3, where the others count whole spans.
func partsBetween(part, perYear rule) [sql.DialectCount - 1]rule {
	count := "EXTRACT(" + part + " FROM $3) - EXTRACT(" + part + " FROM $2)"
	if perYear != "" {
		count += " + " + perYear + " * (EXTRACT(YEAR FROM $3) - EXTRACT(YEAR FROM $2))"
	}
	return [...]rule{"CAST(" + count + " AS BIGINT)", count, "", count, count}
}

// partFunctions are our functions that are one part of date_part.
var partFunctions = map[string]string{
	"year": "year", "quarter": "quarter", "month": "month", "week": "week", "day": "day", "hour": "hour", "minute": "minute",
	"dayofweek": "dow", "isodow": "isodow", "dayofyear": "doy",
}

// inbound holds, in our dialect, the functions of each other one that outbound does not settle.
// Those under DuckDB hold for all the others.
var inbound = [sql.DialectCount]map[string]rule{
	sql.DuckDB: {
		"avg": "=", "round": "=", "ceiling": "ceil", "power": "pow", "substr": "substring", "ifnull": "coalesce", "nvl": "coalesce",
		"char_length": "length", "year": "=", "quarter": "=", "month": "=", "day": "=", "hour": "=", "minute": "=", "dayofyear": "=",
		"weekofyear": "week", "extract:year": "date_part", "extract:quarter": "date_part", "extract:month": "date_part",
		"extract:day": "date_part", "extract:hour": "date_part", "extract:minute": "date_part", "count_if": "count(CASE WHEN $1 THEN 1 END)",
	},
	sql.PostgreSQL: {
		"current_timestamp": "now", "stddev": "stddev_samp", "variance": "var_samp", "btrim": "trim", "date_trunc/2": "=", "age/2": "=",
		"extract:week": "date_part", "extract:dow": "date_part", "extract:isodow": "date_part", "extract:doy": "date_part",
		"extract:epoch": "date_part", "date_part:year": "=", "date_part:quarter": "=", "date_part:month": "=", "date_part:day": "=",
		"date_part:hour": "=", "date_part:dow": "=", "make_date": "=", "position": "strpos", "list_value": "=",
	},
	sql.MySQL: {
		"curdate": "current_date", "length": "strlen($1)", "log/1": "ln", "stddev": "stddev_pop", "std": "stddev_pop", "variance": "var_pop",
		"datediff/2": "date_diff('day', CAST($2 AS DATE), CAST($1 AS DATE))", "dayofweek": "dayofweek($1) + 1", "weekday": "isodow($1) - 1",
		"date_add/2": "$1 + $2", "date_sub/2": "$1 - $2", "locate/2": "strpos($2, $1)", "isnull": "$1 IS NULL", "last_day": "=",
	},
	sql.SQLite: {
		"total": "coalesce(CAST(sum($1) AS DOUBLE), 0)", "group_concat/1": "string_agg($1, ',')",
		"date/1":      "strftime(CAST($1 AS TIMESTAMP), '%Y-%m-%d')",
		"julianday/1": "epoch(CAST($1 AS TIMESTAMP)) / 86400 + 2440587.5",
	},
	sql.Spark: {
		"current_timestamp": "now", "stddev": "stddev_samp", "variance": "var_samp", "log/1": "ln", "date_trunc/2": "=", "last_day": "=",
		"datediff/2": "date_diff('day', CAST($2 AS DATE), CAST($1 AS DATE))", "dayofweek": "dayofweek($1) + 1", "weekday": "isodow($1) - 1",
		"date_add/2": "CAST($1 AS DATE) + $2", "date_sub/2": "CAST($1 AS DATE) - $2", "to_date/1": "CAST($1 AS DATE)",
	},
	sql.Trino: {
		"current_timestamp": "now", "stddev": "stddev_samp", "variance": "var_samp", "date_trunc/2": "=", "week": "=",
		"day_of_week": "isodow", "day_of_year": "dayofyear", "date_diff:day": "date_sub", "last_day_of_month": "last_day",
	},
}

// timeFormats holds the fields of our strftime in PostgreSQL, MySQL, SQLite, Spark and Trino.
var timeFormats = map[string][sql.DialectCount - 1]string{
	"%Y": {"YYYY", "%Y", "%Y", "yyyy", "%Y"},
	"%m": {"MM", "%m", "%m", "MM", "%m"},
	"%d": {"DD", "%d", "%d", "dd", "%d"},
	"%H": {"HH24", "%H", "%H", "HH", "%H"},
	"%M": {"MI", "%i", "%M", "mm", "%i"},
	"%S": {"SS", "%s", "%S", "ss", "%s"},
}

// formatFunctions are what each dialect calls strftime.
var formatFunctions = [sql.DialectCount]string{
	"strftime", "to_char", "date_format", "strftime", "date_format", "date_format",
}

// castSpellings holds our types in PostgreSQL, MySQL, SQLite, Spark and Trino.
var castSpellings = map[sql.Kind][sql.DialectCount - 1]string{
	sql.Boolean:     {"BOOLEAN", "", "", "BOOLEAN", "BOOLEAN"},
	sql.TinyInt:     {"SMALLINT", "SIGNED", "INTEGER", "TINYINT", "TINYINT"},
	sql.SmallInt:    {"SMALLINT", "SIGNED", "INTEGER", "SMALLINT", "SMALLINT"},
	sql.Integer:     {"INTEGER", "SIGNED", "INTEGER", "INTEGER", "INTEGER"},
	sql.BigInt:      {"BIGINT", "SIGNED", "INTEGER", "BIGINT", "BIGINT"},
	sql.Decimal:     {"DECIMAL", "DECIMAL", "", "DECIMAL", "DECIMAL"},
	sql.Float:       {"REAL", "FLOAT", "", "FLOAT", "REAL"},
	sql.Double:      {"DOUBLE PRECISION", "DOUBLE", "REAL", "DOUBLE", "DOUBLE"},
	sql.Varchar:     {"TEXT", "CHAR", "TEXT", "STRING", "VARCHAR"},
	sql.Date:        {"DATE", "DATE", "", "DATE", "DATE"},
	sql.Time:        {"TIME", "TIME(6)", "", "", "TIME(6)"},
	sql.Timestamp:   {"TIMESTAMP", "DATETIME(6)", "", "TIMESTAMP_NTZ", "TIMESTAMP(6)"},
	sql.TimestampTZ: {"TIMESTAMPTZ", "", "", "TIMESTAMP", "TIMESTAMP(6) WITH TIME ZONE"},
	sql.Interval:    {"INTERVAL", "", "", "", ""},
}

// TrimSides holds the keyword of TRIM for each trim function.
var TrimSides = map[string]string{"trim": "BOTH ", "ltrim": "LEADING ", "rtrim": "TRAILING "}
