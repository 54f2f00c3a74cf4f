package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/files/text"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
)

// Java patterns of the parts of a JSON line.
const (
	jsonSpace  = `[ \x09]*+`
	jsonString = `"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"`
	jsonScalar = jsonString + `|-?(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?|NaN|Infinity)|true|false|null`
	// jsonDepth is how deep the values of an object may nest.
	jsonDepth = 8
)

// jsonMember has the groups key and value. Of a nested value it finds only the end.
func jsonMember() string {
	nested := ""
	for range jsonDepth {
		nested = `|[\[{](?:"(?:[^"\\]++|\\.)*+"|[^"\[\]{}]++` + nested + `)*+[\]}]`
	}
	return "(" + jsonString + ")" + jsonSpace + ":" + jsonSpace + "(" + jsonScalar + nested + ")"
}

func (l *loading) jsonParts(group int) string {
	return fmt.Sprintf("regexp_extract_all(body, %s, %d)", l.text(jsonMember()), group)
}

// jsonShape leaves it to the system's parser to check a nested value.
func (l *loading) jsonShape() string {
	object := strings.ReplaceAll(`\A_\{(?:_`+jsonMember()+`_(?:,(?!_\})|(?=\})))*+_\}_,?_\z`, "_", jsonSpace)
	return fmt.Sprintf(`CASE WHEN regexp_like(body, %[1]s) THEN
			CASE WHEN cardinality(array_distinct(keys)) < cardinality(keys) THEN %[4]s
			WHEN cardinality(filter(parts, p -> substr(p, 1, 1) IN ('{', '['))) = 0 THEN %[5]s WHEN %[3]s THEN %[5]s ELSE %[4]s END
		WHEN regexp_like(body, %[2]s) THEN %[6]s WHEN regexp_like(body, %[8]s) AND %[3]s THEN %[4]s ELSE %[7]s END`,
		l.text(object), l.text(`\A`+jsonSpace+`\z`), fmt.Sprintf(l.isJSON, "regexp_replace(body, "+l.text(","+jsonSpace+`\z`)+", '')"), unsureJSONLine, wholeLine, blankLine, malformedLine,
		l.text(`\A`+jsonSpace+`\{.*\}`+jsonSpace+`\z`))
}

func (l *loading) jsonReason() string {
	return "CASE WHEN " + fmt.Sprintf(l.isJSON, "body") + " THEN 'holds a JSON value that is not an object' ELSE 'is not valid JSON' END"
}

// jsonValue writes the text of the value under any of a key's spellings.
func (l *loading) jsonValue(spellings []string) string {
	part := "coalesce(" + ws.Each(spellings, ", ", func(key string) string {
		return fmt.Sprintf(l.element, "parts", "nullif(array_position(keys, "+l.text(key)+"), 0)")
	}) + ", 'null')"
	return fmt.Sprintf(`CASE WHEN substr(%[1]s, 1, 1) <> '"' THEN nullif(%[1]s, 'null') WHEN replace(%[1]s, %[2]s, '') = %[1]s THEN substr(%[1]s, 2, length(%[1]s) - 2) ELSE %[3]s END`,
		part, l.text(`\`), fmt.Sprintf(l.jsonText, "'[' || "+part+" || ']'"))
}

// maxJSONKeys is the most keys that the built-in reader takes of a file.
const maxJSONKeys = 1000

// findJSONColumns gives each file a column for each of its keys, in the order in which they first occur.
func (l *loading) findJSONColumns(ctx context.Context) error {
	isJSON := func(file outlinedFile) bool { return file.CSV == nil }
	if !slices.ContainsFunc(l.files, isJSON) {
		return nil
	}
	keys, err := l.ask(ctx, "file, k.name", fmt.Sprintf("%s WHERE shape = %s AND k.name <> '' GROUP BY 1, 2 ORDER BY 1, min(line * %d + k.place)", l.unnest, wholeLine, maxJSONKeys+1))
	if err != nil {
		return err
	}
	spellings := map[string][]string{} // by folded name, over all the files
	for _, row := range keys {
		file, name := l.file(row.Int(0)), l.namer.GetName(text.KeyName(row[1]))
		if !slices.Contains(spellings[strings.ToLower(name)], row[1]) {
			spellings[strings.ToLower(name)] = append(spellings[strings.ToLower(name)], row[1])
		}
		if !slices.ContainsFunc(file.columns, func(c rawColumn) bool { return strings.EqualFold(c.name, name) }) {
			file.columns = append(file.columns, rawColumn{name: name})
		}
		if len(file.columns) > maxJSONKeys {
			return fmt.Errorf("%s: its objects have more than the limit of %d different keys", file.Path, maxJSONKeys)
		}
	}
	for _, file := range l.files {
		for i, column := range file.columns {
			if isJSON(file) {
				file.columns[i].value = l.jsonValue(spellings[strings.ToLower(column.name)])
			}
		}
	}
	return l.refuseTwoSpellings(ctx, spellings)
}

func (l *loading) refuseTwoSpellings(ctx context.Context, spellings map[string][]string) error {
	var twice []string
	for _, keys := range spellings {
		if len(keys) > 1 {
			twice = append(twice, "cardinality(filter(keys, k -> k IN ("+ws.Each(keys, ", ", l.text)+"))) > 1")
		}
	}
	if len(twice) == 0 {
		return nil
	}
	rows, err := l.ask(ctx, "file, line", "WHERE shape = "+wholeLine+" AND "+ws.Any(twice)+" ORDER BY 1, 2 LIMIT 1")
	if err != nil || len(rows) == 0 {
		return err
	}
	return fmt.Errorf("%s: line %s repeats a key, if case and spaces are ignored; %w", l.file(rows[0].Int(0)).Path,
		rows[0][1], text.ErrNotPlain)
}
