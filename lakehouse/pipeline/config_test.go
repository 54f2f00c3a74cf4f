package pipeline

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFaultInTheConfigHasItsLine(t *testing.T) {
	const head = "sources:\n  people: {path: raw/*.csv}\ntables:\n  silver.people:\n" // the cases start on line 5
	const from = "    from: bronze.people\n"
	for body, want := range map[string]string{
		from + "    colums: {id: bigint}":                                                          `:6: unknown key "colums"`,
		from + "    columns:\n      id: bignit":                                                    `:7: column id: the type is "bignit"`,
		from + "    columns:\n      id: {type: date, format: x}":                                   `:7: unknown key "format"`,
		from + "    columns:\n      id: {type: date, formats: dd/MM/yyyy}":                         ":7: column id: the format \"dd/MM/yyyy\" has no year",
		from + "    columns:\n      id: {type: date, formats: '%Y%Q'}":                             `:7: column id: the format "%Y%Q"`,
		from + "    columns:\n      id: {normalize: shout}":                                        `:7: column id: normalize has "shout"`,
		from + "    columns:\n      id: {values: {A: [x], B: [X]}}":                                `:7: column id: "X" is a spelling of both`,
		from + "    columns:\n      id: bigint\n      ID: string":                                  ":8: column ID: it is listed twice",
		from + "    columns:\n      id: bigint\n      town: string":                                ":8: the input of silver.people has no column town; it has id, city",
		from + "    rules:\n      - name: r\n        check: id >\n":                                ":7: silver.people: rule r: 1:5:",
		from + "    rules:\n      - name: r\n        check: x\n          severity: warn":           ":9: ",
		from + "    rules:\n      - {name: a, check: 'true'}\n      - {name: b, check: cty = 'x'}": `:8: silver.people: rule b: 1:1: no column "cty"`,
		from + "    duplicates: {key: ident}":                                                      ":6: silver.people has no column ident",
		from + "    scd2: {key: id}":                                                               ":6: silver.people: a history needs a key and an effective column",
		from + "    scd2: {key: id, effective: city}":                                              ":6: silver.people: the effective column city is VARCHAR",
		from + "    time: city":                                                                    ":6: silver.people has no date or timestamp column city",
		from + "    sql: SELECT 1":                                                                 ":4: silver.people needs exactly one of from and sql",
		from + "  bronze.more: {from: bronze.people}":                                              ":6: bronze.more is in a schema that the pipeline fills",
		from + "  ../up.x: {from: bronze.people}":                                                  ":6: the table \"../up.x\" needs a name",
		from + "timezone: Mars/Olympus":                                                            ":6: \"Mars/Olympus\" is not a time zone",
		from + "    columns:\n      id: {type: decimal(10,2)}":                                     `:7: unknown key "2)"; within braces, a value that has a comma needs quotes`,
		from + "    duplicates: {key: I D}":                                                        ":6: silver.people has no column I D; it has id, city",
		"    from: people":                                                                         ":4: silver.people reads people, which is neither in the pipeline nor in the lake; did you mean bronze.people?",
		"    from: bronze.peple":                                                                   ":4: silver.people reads bronze.peple, which is neither",
		"    from: gold.x\n  gold.x: {sql: SELECT * FROM silver.people}":                           ":4: tables read each other in a circle: silver.people reads gold.x reads silver.people",
		"    sql: |\n      SELECT id\n      FROM FROM":                                             ":7: the SQL of silver.people: 2:6:",
		"    sql: |\n      SELECT id,\n        cty FROM bronze.people":                             `:7: the SQL of silver.people: 2:3: no column "cty"`,
		"    sql: DROP TABLE bronze.people":                                                        ":5: the SQL of silver.people",
	} {
		l := newLake(t, head+body)
		l.write("raw/a.csv", "id,city\n1,Oslo\n")
		_, err := l.try()
		assert.ErrorContains(t, err, "pipeline.yml"+want, body)
	}
}

func TestASourceWithoutFilesIsAnError(t *testing.T) {
	_, err := newLake(t, "sources:\n  people:\n    path: raw/*.csv").try()
	assert.ErrorContains(t, err, "pipeline.yml:3: no file matches raw/*.csv")
}

func TestAConfigWrittenInGoIsValidatedToo(t *testing.T) {
	_, err := Run(context.Background(), t.TempDir(), &Config{Tables: map[string]Table{"gold.x": {}}}, Options{})
	require.EqualError(t, err, "gold.x needs exactly one of from and sql")
}
