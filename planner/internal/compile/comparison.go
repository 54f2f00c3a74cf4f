package compile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/planner/internal/describe"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// valueCounts has the least and the most values of each operator.
var valueCounts = map[request.Op][2]int{
	request.In: {1, maxValues}, request.NotIn: {1, maxValues}, request.Above: {1, 1}, request.AtLeast: {1, 1},
	request.Below: {1, 1}, request.AtMost: {1, 1}, request.Between: {2, 2}, request.IsNull: {0, 0},
	request.NotNull: {0, 0}, request.Contains: {1, maxListed}, request.StartsWith: {1, maxListed},
	request.EndsWith: {1, maxListed},
}

func isTextMatch(op request.Op) bool {
	return op == request.Contains || op == request.StartsWith || op == request.EndsWith
}

func isListOperator(op request.Op) bool { return op == request.In || op == request.NotIn }

func checkValueCount(f request.Filter) error {
	counts, isKnown := valueCounts[f.Op]
	switch {
	case !isKnown:
		return unanswerable("There is no comparison %q; use in, not_in, >, >=, <, <=, between, is_null, not_null, "+
			"contains, starts_with or ends_with.", f.Op)
	case f.Other != "" && (len(f.Values) > 0 || counts[0] != 1 || isTextMatch(f.Op)):
		return unanswerable("The filter on %s has other, which takes in, not_in, >, >=, < or <= and no values.",
			f.Field)
	case f.Other != "":
		return nil
	case len(f.Values) < counts[0]:
		return unanswerable("The filter on %s has %d values, and %s needs %d.", f.Field, len(f.Values), f.Op, counts[0])
	case len(f.Values) > counts[1]:
		return unanswerable(
			"The filter on %s has %d values, and %s takes at most %d.",
			f.Field,
			len(f.Values),
			f.Op,
			counts[1],
		)
	}
	return nil
}

func (c *compiler) bindComparison(left *expression, f request.Filter, bases []*model.Table) (_ *condition, err error) {
	if err := checkValueCount(f); err != nil {
		return nil, err
	}
	k := &condition{op: f.Op, left: left}
	k.phrase = describe.Predicate{Op: f.Op, Subject: c.describeOperand(left, bases), IsDate: left.isDate()}
	if f.Other == "" {
		for _, value := range f.Values {
			if err := c.addValue(k, value); err != nil {
				return nil, err
			}
		}
		k.phrase.Values = k.values
		return k, nil
	}
	if k.right, err = c.bindValue(f.Other, bases); err != nil {
		return nil, err
	}
	if !areComparable(left.typ, k.right.typ) {
		return nil, unanswerable("%s is of type %s and %s of type %s, so they cannot be compared.",
			describe.Capitalize(left.label), left.typ, k.right.label, k.right.typ)
	}
	k.phrase.Values = []string{c.describeOperand(k.right, bases)}
	if isListOperator(k.op) && isOutsideStep(k.right.field, bases) {
		k.phrase.IsSet = !c.getStep(k.right.field.Column.Table).isSingleRow
	}
	return k, nil
}

func areComparable(a, b sql.Type) bool {
	return a.IsNumber() && b.IsNumber() || sql.IsDateTime(a.Kind) && sql.IsDateTime(b.Kind) ||
		a.Kind == b.Kind && !a.IsNested()
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func checkNumber(field, value string) error {
	if len(value) > sql.MaxPrecision || !plainNumber.MatchString(value) {
		return unanswerable("%s is a number, and %q is not.", field, value)
	}
	return nil
}

// addValue checks value against the type of k.left and, for text in a list, against the data.
func (c *compiler) addValue(k *condition, value string) error {
	typ, name := k.left.typ, k.left.label
	if k.left.isField() {
		name = c.Name(k.left.field)
	}
	switch {
	case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
		return unanswerable("A value for %s has a NUL character or is not UTF-8.", name)
	case isTextMatch(k.op) && (value == "" || typ.Kind != sql.Varchar && !typ.IsNumber() && typ.Kind != sql.Date):
		return unanswerable(
			"%s needs a value that is not empty, and text, a number or a date; %s is of type %s.",
			k.op,
			name,
			typ,
		)
	case isTextMatch(k.op):
		k.addLiteral(value, model.Text(value))
	case typ.IsNumber():
		k.addLiteral(value, value)
		return checkNumber(name, value)
	case typ.Kind == sql.Boolean:
		if value = strings.ToLower(value); value != "true" && value != "false" {
			return unanswerable("%s is true or false, not %q.", name, value)
		}
		k.addLiteral(value, strings.ToUpper(value))
	case k.left.isDate():
		return k.addDate(value)
	case typ.Kind == sql.Time:
		parsed, isValid := parseTime(value, time.TimeOnly, "15:04")
		if !isValid {
			return unanswerable("%s is a time of day, and %q is not written as HH:MM:SS.", name, value)
		}
		k.addLiteral(value, "TIME '"+parsed.Format("15:04:05.999999")+"'")
	case typ.Kind != sql.Varchar:
		return unanswerable("%s is of type %s, which cannot be compared with a value.", name, typ)
	case isListOperator(k.op) && c.getOrigin(k.left.field) != model.Field{}:
		return c.addText(k, c.getOrigin(k.left.field), value)
	default:
		k.addLiteral(value, model.Text(value))
	}
	return nil
}

func parseTime(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// addDate adds a day or, for a timestamp, a local date and time.
func (k *condition) addDate(value string) error {
	instant, hasTime := parseTime(strings.Replace(value, "T", " ", 1), time.DateTime, "2006-01-02 15:04")
	if hasTime = hasTime && k.left.typ.IsTimestamp(); len(k.values) > 0 && hasTime != k.hasTime {
		return unanswerable("The values for %s must all be days, or all have a time of day.", k.left.label)
	}
	if k.hasTime = hasTime; hasTime {
		k.addLiteral(value, "TIMESTAMP '"+instant.Format("2006-01-02 15:04:05.999999")+"'")
		return nil
	}
	day, err := parseDay(cmp.Or(value, " "))
	k.addLiteral(value, model.Date(day))
	return err
}

func (k *condition) addLiteral(value, literal string) {
	if k.op == request.Between || !slices.Contains(k.values, value) {
		k.values, k.literals = append(k.values, value), append(k.literals, literal)
	}
}

// addText adds the values of field that value stands for.
func (c *compiler) addText(k *condition, field model.Field, value string) error {
	found, err := c.ResolveValue(c.ctx, field, value)
	if err != nil {
		return err
	}
	for _, spelled := range found {
		k.addLiteral(spelled, model.Text(spelled))
	}
	if len(found) > 0 {
		return nil
	}
	missing := unanswerable("The data has no %s %q.", c.Label(field), value)
	nearest, err := c.FindNearestValues(c.ctx, field, value, 5)
	if err != nil || len(nearest) > 0 {
		return cmp.Or[error](err, missing.WithChoices("The nearest values are", nearest))
	}
	index, err := c.Values(c.ctx, field)
	if err != nil {
		return err
	}
	return missing.WithChoices("Its values include", index.All)
}

// writeComparison returns the SQL of the comparison k for rows of bases, given how to write a leaf.
func (s *session) writeComparison(k *condition, bases []*model.Table, writeLeaf func(*expression) string) string {
	write := func(e *expression) string {
		if e.isField() {
			return writeLeaf(e)
		}
		return "(" + s.writeExpression(e, writeLeaf) + ")"
	}
	left := write(k.left)
	switch {
	case isTextMatch(k.op):
		if k.left.typ.Kind != sql.Varchar {
			left = "CAST(" + left + " AS VARCHAR)"
		}
		matches := lists.Map(k.literals, func(literal string) string {
			return string(k.op) + "(lower(" + left + "), lower(" + literal + "))"
		})
		return "(" + strings.Join(matches, " OR ") + ")"
	case k.right == nil && k.hasTime:
		left = s.getClock(k.left, left).Local()
	case k.right == nil && k.left.isDate() && len(k.values) > 0:
		left = s.getClock(k.left, left).Day()
	}
	if k.right == nil {
		return writeOperator(left, k.op, k.literals)
	}
	left = s.alignDate(k.left, k.right, left)
	if column := k.right.field.Column; isListOperator(k.op) && isOutsideStep(k.right.field, bases) {
		member := s.alignDate(k.right, k.left, model.Name(column.Table.Short, column.Def.Name))
		set := "SELECT " + member + " FROM " + column.Table.SQL() + " WHERE " + member + " IS NOT NULL"
		if k.op == request.In {
			return left + " IN (" + set + ")"
		}
		return writeOperator(left, k.op, []string{set})
	}
	right := s.alignDate(k.right, k.left, write(k.right))
	if k.op == request.NotIn {
		return k.applyNegation(left + " = " + right)
	}
	return writeOperator(left, k.op, []string{right})
}

// alignDate converts reference, the SQL of e, to a local day or time if other is a date of another type.
func (s *session) alignDate(e, other *expression, reference string) string {
	switch {
	case !e.isDate() || e.typ.Kind == other.typ.Kind:
		return reference
	case other.typ.Kind == sql.Date:
		return s.getClock(e, reference).Day()
	}
	return s.getClock(e, reference).Local()
}

func writeOperator(value string, op request.Op, operands []string) string {
	switch {
	case op == request.IsNull:
		return value + " IS NULL"
	case op == request.NotNull:
		return value + " IS NOT NULL"
	case op == request.Between:
		return value + " BETWEEN " + operands[0] + " AND " + operands[1]
	case op == request.In && len(operands) == 1:
		return value + " = " + operands[0]
	case op == request.In:
		return value + " IN (" + strings.Join(operands, ", ") + ")"
	case op == request.NotIn:
		return "(" + value + " IS NULL OR " + value + " NOT IN (" + strings.Join(operands, ", ") + "))"
	default:
		return value + " " + string(op) + " " + operands[0]
	}
}
