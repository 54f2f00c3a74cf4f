package scalar

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// jsonBinders holds the functions that read text as JSON.
var jsonBinders = map[string]binder{
	"json_array_length":   withDefault(2, textValue("$"), atPath(sql.BigInt, arrayLength)),
	"json_extract":        atPath(sql.Varchar, jsonText),
	"json_extract_string": atPath(sql.Varchar, plainText),
	"json_valid":          oneText.gives(sql.Boolean, map1(func(text string) bool { return jsontext.Value(text).IsValid(anyNames) })),
}

// anyNames lets an object repeat a name, of which the first counts.
var anyNames = jsontext.AllowDuplicateNames(true)

// A jsonStep leads to an object's member or, if its index is not negative, to an array's element.
type jsonStep struct {
	name  string
	index int
}

// parsePath reads $.name."other name"[0], or a bare name.
func parsePath(path string) (steps []jsonStep, ok bool) {
	rest, rooted := strings.CutPrefix(path, "$")
	if !rooted && path != "" {
		return []jsonStep{{path, -1}}, path[0] != '/' && !strings.ContainsAny(path, `"\*`)
	}
	for ok = true; ok && rest != ""; {
		step := jsonStep{index: -1}
		switch {
		case rest[0] == '[':
			digits, after, closed := strings.Cut(rest[1:], "]")
			index, err := strconv.ParseUint(digits, 10, 31)
			step.index, rest, ok = int(index), after, closed && err == nil
		case strings.HasPrefix(rest, `."`):
			step.name, rest, ok = strings.Cut(rest[2:], `"`)
			ok = ok && !strings.Contains(step.name, `\`)
		default:
			end := cmp.Or(1+strings.IndexAny(rest[1:], ".["), len(rest))
			step.name, rest, ok = rest[1:end], rest[end:], rest[0] == '.' && end > 1 && rest[1] != '*'
		}
		steps = append(steps, step)
	}
	return steps, ok
}

func (c call) jsonPath() ([]jsonStep, error) {
	given, err := c.constant(1, "path")
	if err != nil {
		return nil, err
	}
	path := Format(given, 0)
	if given.Type.IsInteger() {
		path = "$[" + path + "]"
	}
	steps, ok := parsePath(path)
	if !ok {
		return nil, fmt.Errorf(`%s is not a JSON path that can be read; write a key, or $.key."other key"[0] without wildcards`, quoted(path))
	}
	return steps, nil
}

// atPath binds a function of a JSON text and a constant path. It gives NULL where the path leads nowhere.
func atPath[R vector.Element](result sql.Kind, read func(*jsontext.Decoder) (R, error)) binder {
	return func(c call) (Bound, error) {
		if !c.args[0].fits(sql.Varchar) || !c.args[1].fits(sql.Varchar) && !c.args[1].fits(sql.BigInt) {
			return Bound{}, errMismatch
		}
		steps, err := c.jsonPath()
		kernel := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
			var (
				buffer  []byte
				decoder jsontext.Decoder
			)
			return try1(func(text string) (none R, _ error) {
				if buffer = append(buffer[:0], text...); !jsontext.Value(buffer).IsValid(anyNames) {
					return none, fmt.Errorf("%s is not JSON; leave such rows out with CASE WHEN json_valid(...)", quoted(text))
				}
				decoder.Reset(bytes.NewBuffer(buffer), anyNames)
				for _, step := range steps {
					if !step.follow(&decoder) {
						return none, errNull
					}
				}
				return read(&decoder)
			})(a, args)
		}
		return Bound{Params: []sql.Type{sql.TypeOf(sql.Varchar), c.args[1].Type}, Result: sql.TypeOf(result), Kernel: kernel, Strict: true}, err
	}
}

// follow moves a decoder of valid JSON from before a value to before the part of it that the step names.
func (s jsonStep) follow(d *jsontext.Decoder) bool {
	opener, _ := d.ReadToken()
	if opener.Kind() == '[' && s.index >= 0 {
		return skipElements(d, s.index) == s.index && d.PeekKind() != ']'
	}
	for more := opener.Kind() == '{' && s.index < 0; more && d.PeekKind() == '"'; more = d.SkipValue() == nil {
		if name, _ := d.ReadToken(); name.String() == s.name {
			return true
		}
	}
	return false
}

func skipElements(d *jsontext.Decoder, most int) (count int) {
	for count < most && d.PeekKind() != ']' && d.SkipValue() == nil {
		count++
	}
	return count
}

func arrayLength(d *jsontext.Decoder) (int64, error) {
	if opener, err := d.ReadToken(); err != nil || opener.Kind() != '[' {
		return 0, err
	}
	return int64(skipElements(d, math.MaxInt)), nil
}

func plainText(d *jsontext.Decoder) (string, error) {
	switch d.PeekKind() {
	case 'n':
		return "", errNull
	case '"':
		token, err := d.ReadToken()
		return token.String(), err
	case '0':
		number, err := d.ReadValue()
		return string(respelled(number)), err
	}
	return jsonText(d)
}

// jsonText writes the next value without blanks.
func jsonText(d *jsontext.Decoder) (string, error) {
	var out bytes.Buffer
	for e := jsontext.NewEncoder(&out, anyNames); out.Len() == 0 || e.StackDepth() > 0; {
		token, err := d.ReadToken()
		if err == nil && token.Kind() == '0' {
			err = e.WriteValue(respelled(jsontext.Value(token.String())))
		} else if err == nil {
			err = e.WriteToken(token)
		}
		if err != nil {
			return "", err
		}
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

// respelled writes a number with a point or an exponent as DuckDB does: as the shortest text of its double.
func respelled(number jsontext.Value) jsontext.Value {
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil || !bytes.ContainsAny(number, ".eE") {
		return number
	}
	spelled := bytes.Replace(jsontext.AppendFloat(nil, value, 64), []byte("+"), nil, 1)
	if !bytes.ContainsAny(spelled, ".e") {
		return append(spelled, ".0"...)
	}
	return spelled
}
