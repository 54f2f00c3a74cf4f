package english

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// A Parser reads questions about one model. Goroutines may share it.
type Parser struct {
	*model.Model
	vocabulary *vocabulary

	names          []*name
	namesByToken   map[string][]*name
	tokensByRoot   map[string][]string
	verified       map[string]string // the verified questions, by getVerifiedKey
	incoming       map[*model.Table][]*model.Edge
	metrics        map[*model.Table][]*model.Metric
	personal       map[*model.Column]bool // stand-ins for the pii columns, which the model omits
	historyTables  map[*model.Table]bool
	calendarTables map[*model.Table]bool // one row for each day, which other tables go by
	columnNames    words.Set             // in lower case
	tokens         sync.Map              // a name to its []string
	paths          sync.Map              // [2]*model.Table to []joinPath
}

// A name is one way to refer to a table, column, metric or term.
type name struct {
	tokens    []string
	isSynonym bool
	target    *value      // nil for a term
	term      *model.Term // nil for all else
	context   words.Set   // the tokens of the target's table, which a question need not repeat
}

// NewParser indexes the names of a model. It reads no data.
func NewParser(m *model.Model) *Parser {
	p := &Parser{
		Model: m, vocabulary: getVocabulary(), namesByToken: map[string][]*name{}, tokensByRoot: map[string][]string{},
		verified: map[string]string{}, incoming: map[*model.Table][]*model.Edge{},
		metrics: map[*model.Table][]*model.Metric{}, personal: map[*model.Column]bool{}, columnNames: words.Set{},
		historyTables: map[*model.Table]bool{}, calendarTables: map[*model.Table]bool{},
	}
	for _, metric := range m.Metrics {
		p.metrics[metric.Table] = append(p.metrics[metric.Table], metric)
	}
	for _, table := range m.Tables {
		p.addTableNames(table)
		p.historyTables[table] = table.KeepsHistory()
		if date := table.Time.Column; date != nil && date.Table != table && date.Table.Def.Time == "" {
			p.calendarTables[date.Table] = true
		}
		for _, edge := range table.Edges {
			p.incoming[edge.To] = append(p.incoming[edge.To], edge)
		}
	}
	for _, metric := range m.Metrics {
		target := &value{kind: metricValue, metric: metric}
		p.addNames(name{target: target}, []string{metric.Def.Name, metric.Def.Label}, metric.Def.Synonyms)
	}
	for _, term := range m.Terms {
		p.addNames(name{term: term}, []string{term.Def.Term}, term.Def.Synonyms)
	}
	for _, part := range model.Parts {
		p.addNames(name{target: newField(model.Field{Part: part})}, []string{part.Name}, part.Synonyms)
	}
	p.addNames(name{target: newField(model.Field{Part: model.DayOfWeek})}, nil, []string{"weekday"})
	p.indexNames()
	for _, question := range m.Catalog.VerifiedQuestions {
		for _, text := range append([]string{question.Question}, question.Synonyms...) {
			p.verified[p.getVerifiedKey(words.Split(text))] = question.Question
		}
	}
	return p
}

func (p *Parser) addTableNames(table *model.Table) {
	context := words.Set{}
	for _, token := range p.tokenizeName(table.Short) {
		context[token] = true
	}
	entity := p.newEntity(table)
	p.addNames(name{target: entity}, []string{table.Short}, table.Def.Synonyms)
	if column := table.Naming(); column != nil {
		p.addNames(name{target: entity}, nil, column.Def.Synonyms)
	}
	columns := slices.Clone(table.Columns)
	for i := range table.Def.Columns {
		if def := &table.Def.Columns[i]; def.PII && table.Column(def.Name) == nil {
			columns = append(columns, &model.Column{Def: def, Table: table})
			p.personal[columns[len(columns)-1]] = true
		}
	}
	for _, column := range columns {
		target := newColumn(column)
		if column == table.Label && !slices.Contains(p.tokenizeName(column.Def.Name), "name") {
			p.addNames(name{target: target, context: context}, []string{table.Short + " name"}, nil)
		}
		p.columnNames[strings.ToLower(column.Def.Name)] = true
		p.addNames(name{target: target, context: context}, []string{column.Def.Name}, column.Def.Synonyms)
	}
	for _, edge := range table.Edges {
		if words.StemKey(words.SplitName(edge.Role)) != words.StemKey(words.Split(edge.To.Noun)) {
			target := &value{kind: entityValue, table: edge.To, edge: edge}
			p.addNames(name{target: target, context: context}, []string{edge.Role}, nil)
		}
	}
}

// newEntity returns a table's entity with the metric that counts its rows, if there is one.
func (p *Parser) newEntity(table *model.Table) *value {
	entity := &value{kind: entityValue, table: table}
	entity.metric = lists.Find(p.metrics[table], func(metric *model.Metric) bool {
		isKeyCount := metric.Nature == model.DistinctCount && metric.Of != nil && metric.Of.IsKey() &&
			metric.Of.Table == table
		return (isKeyCount || metric.Nature == model.Count && metric.Operand == "*") && metric.Condition == nil &&
			metric.Def.Window+metric.Def.Offset == ""
	})
	return entity
}

func (p *Parser) addNames(template name, primary, synonyms []string) {
	var added [][]string
	for i, text := range slices.Concat(primary, synonyms) {
		tokens := p.tokenizeName(text)
		if len(tokens) > 0 && !slices.ContainsFunc(added,
			func(other []string) bool { return slices.Equal(other, tokens) }) {
			entry := template
			entry.tokens, entry.isSynonym = tokens, i >= len(primary)
			added, p.names = append(added, tokens), append(p.names, &entry)
		}
	}
}

// tokenizeName returns the stems of a name from the catalog. The caller must not change them.
func (p *Parser) tokenizeName(text string) []string {
	tokens, isCached := p.tokens.Load(text)
	if !isCached {
		tokens = lists.Map(words.SplitName(text), func(word words.Word) string {
			return cmp.Or(p.vocabulary.abbreviations[word.Stem], word.Stem)
		})
		p.tokens.Store(text, tokens)
	}
	return tokens.([]string)
}

// indexNames adds a second name where a token such as "clubname" can be split, and builds the inverted index.
func (p *Parser) indexNames() {
	tokens := words.Set{}
	for _, entry := range p.names {
		for _, token := range entry.tokens {
			tokens[token] = true
		}
	}
	for _, entry := range p.names {
		split := *entry
		split.tokens = nil
		for _, token := range entry.tokens {
			split.tokens = append(split.tokens, p.splitToken(token, tokens)...)
		}
		if len(split.tokens) > len(entry.tokens) {
			p.names = append(p.names, &split)
		}
	}
	for _, entry := range p.names {
		entry.tokens = entry.tokens[:min(len(entry.tokens), maxNameLength)]
		for i, token := range entry.tokens {
			if p.namesByToken[token] == nil {
				p.tokensByRoot[words.Root(token)] = append(p.tokensByRoot[words.Root(token)], token)
			}
			if !slices.Contains(entry.tokens[:i], token) {
				p.namesByToken[token] = append(p.namesByToken[token], entry)
			}
		}
	}
}

// splitToken splits a token in two where an affix joins a known word, or "name", "id" or "date" joins anything.
func (p *Parser) splitToken(token string, tokens words.Set) []string {
	v := p.vocabulary
	if v.known[token] || v.isIn("common", token) || v.synonyms[token] != nil && !strings.HasSuffix(token, "date") {
		return []string{token}
	}
	for i := 1; i < len(token)-1; i++ {
		left, right := token[:i], token[i:]
		isKnown := func(part string) bool { return len(part) > 2 && (tokens[part] || v.isIn("affix", part)) }
		if right == "name" || right == "date" && i == 1 || right == "id" && (i <= 3 || tokens[left]) ||
			v.isIn("affix", right) && isKnown(left) || v.isIn("affix", left) && isKnown(right) ||
			len(right) > 3 && len(left) > 3 && (tokens[left] || v.isIn("affix", right)) &&
				!strings.HasPrefix(right, "ment") {
			return []string{words.Stem(left), right}
		}
	}
	return []string{token}
}

// getVerifiedKey reduces a question to the stems that matter for matching a verified question.
func (p *Parser) getVerifiedKey(list []words.Word) string {
	return words.StemKey(lists.Filter(list, func(word words.Word) bool {
		return !slices.Contains([]string{"the", "a", "an", "please", "our", "me", "show", "tell"}, word.Text)
	}))
}

// isCurated reports whether people maintain the catalog's vocabulary, as a glossary shows. A draft has none.
func (p *Parser) isCurated() bool { return len(p.Catalog.Glossary) > 0 }

// listAncestors returns a table and all that it references, directly or not, nearest first.
func (p *Parser) listAncestors(table *model.Table) []*model.Table {
	tables := []*model.Table{table}
	for i := 0; i < len(tables); i++ {
		for _, edge := range tables[i].Edges {
			tables = lists.AppendUnique(tables, edge.To)
		}
	}
	return tables
}

// hasQuality reports whether a column's name or type says that it measures a quality.
func (p *Parser) hasQuality(column *model.Column, quality string) bool {
	if quality == "date" {
		return isTemporal(column)
	}
	isText := quality == "location" || quality == "person"
	return column.Edge == nil && (isText || !column.IsKey() && !isTemporal(column)) &&
		p.namesQuality(column.Def, quality)
}

func (p *Parser) namesQuality(def *catalog.Column, quality string) bool {
	name := strings.Join(p.tokenizeName(def.Name), "")
	return slices.ContainsFunc(p.vocabulary.qualities[quality], func(noun string) bool {
		return slices.Contains(p.tokenizeName(def.Name), noun) || len(noun) > 3 && strings.HasSuffix(name, noun)
	})
}

// isTemporal reports whether a column holds dates or years.
func isTemporal(column *model.Column) bool {
	return column.IsDate() || isYear(column) || column.IsText() && hasToken(column, "date")
}

var yearTokens = []string{"year", "founded", "opened", "built", "established", "season"}

func isYear(column *model.Column) bool {
	return !column.IsDate() && slices.ContainsFunc(column.Words(), func(word words.Word) bool {
		return slices.Contains(yearTokens, word.Text) || word.Text == "yr"
	})
}

func hasToken(column *model.Column, token string) bool {
	return slices.ContainsFunc(column.Words(), func(word words.Word) bool { return word.Stem == token })
}

// listNameParts returns a table's columns for the parts of a person's name, in their order.
func listNameParts(table *model.Table) []*model.Column {
	return lists.Filter(table.Columns, func(column *model.Column) bool {
		key := words.Key(column.Words())
		return slices.ContainsFunc([]string{
			"firstname", "fname", "lastname", "lname", "surname", "familyname", "givenname",
		},
			func(suffix string) bool { return strings.HasSuffix(key, suffix) })
	})
}
