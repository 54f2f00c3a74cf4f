// Package yamlfile reads a configuration file strictly, and reports each fault with its line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// MaxSize is the most bytes that a document may have.
const MaxSize = 16 << 20

// A Document remembers where decoded values stood. The zero value knows no lines.
type Document struct {
	file string
	root *yaml.Node
}

// Read returns a file's content, or enough of it for Decode to refuse.
func Read(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxSize+1))
}

// Decode fills the value that target points to. A key without a field is a fault. Faults are
// reported together, each as an [*Error] that names file.
func Decode(file string, text []byte, target any) (Document, error) {
	d := Document{file: file}
	if len(text) > MaxSize {
		return d, d.Errorf(nil, "larger than %d MiB", MaxSize>>20)
	}
	if err := d.readRoot(text); err != nil {
		return d, err
	}
	// The decoder's own limit on aliases starts again in each UnmarshalYAML method.
	if limit := maxAliasBytes + 2*len(text); measureExpanded(d.root, map[*yaml.Node]int{}, limit) > limit {
		return d, d.Errorf(nil, "excessive aliasing: the aliases add more than %d MiB, or refer to themselves",
			maxAliasBytes>>20)
	}
	if err := d.root.Decode(target); err != nil {
		return d, d.yamlError(err)
	}
	return d, errors.Join(d.unknownKeys(d.root, reflect.TypeOf(target).Elem())...)
}

// maxAliasBytes bounds the text that aliases may add to a document.
const maxAliasBytes = 4 << 20

// measureExpanded returns about the bytes of node with its aliases written out, or more than limit. sizes memoizes the
// anchored nodes.
func measureExpanded(node *yaml.Node, sizes map[*yaml.Node]int, limit int) int {
	if node.Kind == yaml.AliasNode {
		return sizes[node.Alias] // an anchor precedes its aliases
	}
	if node.Anchor != "" {
		sizes[node] = limit + 1 // what an alias inside the node itself expands to
	}
	size := 1 + len(node.Value)
	for _, child := range node.Content {
		size = min(size+measureExpanded(child, sizes, limit), limit+1)
	}
	if node.Anchor != "" {
		sizes[node] = size
	}
	return size
}

func (d *Document) readRoot(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && d.root == nil:
			return d.Errorf(nil, "the file is empty")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return d.explainSyntaxError(text, err)
		case document.Content[0].Tag == "!!null": // nothing between two "---" lines
		case d.root != nil:
			return &Error{
				File: d.file, Line: document.Line, Message: `a second YAML document starts here; remove the "---"`,
			}
		default:
			d.root = document.Content[0]
		}
	}
}

// explainSyntaxError blames a tab in the indentation of the line at which the decoder stopped, or of a later one if
// the decoder names a tab but only the line on which the value began.
func (d *Document) explainSyntaxError(text []byte, err error) error {
	var errorLine int
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &errorLine) // the first line has no number
	for i, line := range bytes.Split(text, []byte("\n")) {
		indentation := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
		isSuspect := i+1 >= errorLine && (i <= errorLine || strings.Contains(err.Error(), "tab character"))
		if isSuspect && bytes.ContainsRune(indentation, '\t') {
			return &Error{
				File: d.file, Line: i + 1, Message: "this line is indented with a tab; YAML allows only spaces",
			}
		}
	}
	return d.yamlError(err)
}

// yamlError turns the decoder's "line N: ..." messages into *Errors.
func (d *Document) yamlError(err error) error {
	messages := []string{strings.TrimPrefix(err.Error(), "yaml: ")}
	if typeError, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typeError.Errors
	}
	faults := make([]error, len(messages))
	for i, message := range messages {
		fault := &Error{File: d.file, Message: message}
		place, rest, _ := strings.Cut(message, ": ")
		if line, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
			fault.Line, fault.Message = line, plainWords(rest)
		}
		faults[i] = fault
	}
	return errors.Join(faults...)
}

// plainWords rewrites the decoder's complaint about a value's shape, which names Go types.
func plainWords(message string) string {
	cut := strings.LastIndex(message, " into ")
	if cut < 0 || !strings.HasPrefix(message, "cannot unmarshal") {
		return message
	}
	switch goType := message[cut+len(" into "):]; {
	case strings.HasPrefix(goType, "[]"):
		return "expected a list here, such as [a, b]"
	case goType == "bool":
		return "expected true or false here"
	case goType == "time.Duration":
		return "expected a length of time here, such as 36h or 90m"
	case goType == "float64":
		return "expected a number here"
	case strings.HasPrefix(goType, "int"):
		return "expected a whole number here"
	case goType == "string" || strings.Contains(message, "!!map"):
		return "expected a single value here; put text that has brackets or colons in quotes"
	default:
		return "expected keys with values here, such as {name: a}"
	}
}

// unknownKeys walks node beside the type that it was decoded into.
func (d *Document) unknownKeys(node *yaml.Node, t reflect.Type) []error {
	if node.Kind == yaml.AliasNode {
		return d.unknownKeys(node.Alias, t)
	}
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	var faults []error
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			faults = append(faults, d.unknownKeys(item, t)...)
		}
	}
	if node.Kind != yaml.MappingNode || t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		return faults
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if valueType := typeOfKey(t, key); valueType != nil {
			faults = append(faults, d.unknownKeys(value, valueType)...)
			continue
		}
		message := fmt.Sprintf("unknown key %q; the keys here are %s", key.Value, strings.Join(keysOf(t), ", "))
		if node.Style == yaml.FlowStyle && value.Tag == "!!null" && value.Value == "" {
			message = fmt.Sprintf("unknown key %q; within braces, a value that has a comma needs quotes, and a key needs a colon", key.Value)
		}
		faults = append(faults, &Error{File: d.file, Line: key.Line, Message: message})
	}
	return faults
}

// typeOfKey returns the type of a key's value in a struct or map, or nil.
func typeOfKey(t reflect.Type, key *yaml.Node) reflect.Type {
	if key.Tag == "!!merge" {
		return t
	}
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	for _, field := range reflect.VisibleFields(t) { // those of an inline struct too
		if name := keyOf(field); name != "" && name == key.Value {
			return field.Type
		}
	}
	return nil
}

func keysOf(t reflect.Type) []string {
	var keys []string
	for _, field := range reflect.VisibleFields(t) {
		if key := keyOf(field); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return key
}
