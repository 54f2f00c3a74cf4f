// Package questionset loads questions with expected rows, and grades a planner's requests against them. The
// parser's tests and its trainer use it.
package questionset

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lakecopilot/lakecopilot/planner"
)

// A Question has its expected rows as SQL or as a request. With neither, it must not be answered with rows.
type Question struct {
	Text         string   `yaml:"q"`
	Kind         string   `yaml:"kind"`
	SQL          string   `yaml:"sql"`
	Alternatives []string `yaml:"alternatives"`
	IsOrdered    bool     `yaml:"ordered"`
	// Reason is the expected reason of a decline, if it matters.
	Reason planner.Reason `yaml:"reason"`
	// Earlier holds the questions that this one follows up.
	Earlier []string         `yaml:"-"`
	Request *planner.Request `yaml:"-"`
}

// IsAnswerable reports whether the question has expected rows.
func (q *Question) IsAnswerable() bool { return q.SQL != "" || q.Request != nil }

func (q *Question) String() string {
	return strings.Join(append(slices.Clip(q.Earlier), q.Text), " >> ")
}

// A File is a YAML file of questions.
type File struct {
	Today     string            `yaml:"today"`
	Views     map[string]string `yaml:"views"` // named queries that a question's SQL may read
	Questions []*Question       `yaml:"-"`
}

// Load reads every mapping with a key "q", at any depth, as a question. The questions of a list named "turns" form
// one conversation. So it reads the sets of package eval too.
func Load(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	file := &File{}
	if err = yaml.Unmarshal(text, &document); err == nil && len(document.Content) > 0 &&
		document.Content[0].Kind == yaml.MappingNode {
		err = document.Decode(file)
	}
	if err == nil {
		err = file.collectQuestions(&document, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func (f *File) collectQuestions(node *yaml.Node, conversation *[]string) error {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if isKey && child.Value == "q" {
			return f.addQuestion(node, conversation)
		}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "turns" {
			conversation = new([]string)
		}
		if err := f.collectQuestions(child, conversation); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) addQuestion(node *yaml.Node, conversation *[]string) error {
	var entry struct {
		Question `yaml:",inline"`
		Or       yaml.Node      `yaml:"or"`
		After    yaml.Node      `yaml:"after"`
		As       yaml.Node      `yaml:"as"`
		Request  map[string]any `yaml:"request"`
	}
	if err := node.Decode(&entry); err != nil {
		return err
	}
	question := &entry.Question
	question.Earlier, question.Alternatives = listScalars(entry.After), append(question.Alternatives,
		listScalars(entry.Or)...)
	if entry.Request != nil {
		text, err := json.Marshal(entry.Request)
		if err == nil {
			err = json.Unmarshal(text, &question.Request)
		}
		if err != nil {
			return fmt.Errorf("line %d: request: %w", node.Line, err)
		}
	}
	if conversation != nil {
		question.Earlier, *conversation = slices.Clone(*conversation), append(*conversation, question.Text)
	}
	if entry.As.IsZero() && (conversation == nil || question.IsAnswerable()) {
		f.Questions = append(f.Questions, question)
	}
	return nil
}

func listScalars(node yaml.Node) (texts []string) {
	if node.Kind == yaml.ScalarNode {
		return []string{node.Value}
	}
	for _, child := range node.Content {
		texts = append(texts, child.Value)
	}
	return texts
}

// expandViews returns a query preceded by the views that it reads. A view may read others.
func (f *File) expandViews(sql string) string {
	var definitions []string
	remaining := maps.Clone(f.Views)
	var addViews func(text string)
	addViews = func(text string) {
		for _, name := range slices.Sorted(maps.Keys(remaining)) {
			if view, isPending := remaining[name]; isPending && strings.Contains(text, " "+name) {
				delete(remaining, name)
				addViews(view)
				definitions = append(definitions, name+" AS ("+view+")")
			}
		}
	}
	if addViews(sql); definitions == nil {
		return sql
	}
	if rest, hasWith := strings.CutPrefix(sql, "WITH "); hasWith {
		return "WITH " + strings.Join(definitions, ", ") + ", " + rest
	}
	return "WITH " + strings.Join(definitions, ", ") + " " + sql
}
