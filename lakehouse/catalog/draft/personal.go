package draft

import (
	"slices"
	"strings"
)

// noteWords end the name of a column that people fill in freely.
var noteWords = strings.Fields(`note notes comment comments remark remarks message msg memo feedback review body
	text content transcript narrative instructions complaint response answer bio`)

// markPersonalData marks the columns of t that hold personal data, by their names or by their values.
func (d *drafter) markPersonalData(t *table) {
	t.subject = t.inferSubject()
	for _, c := range t.columns {
		if c.PII = c.hasPersonalName() || hasPersonalField(t.subject, c.sqlType); c.PII {
			continue
		}
		if kind := c.findPersonalValues(); kind != "" {
			c.PII = true
			d.Notef(c.qualifyName(), "marked pii, since it holds what look like %s", kind)
		} else if c.isUnclearedText() {
			c.PII = true
			d.Notef(c.qualifyName(), "marked pii, since it is free text, which may mention people")
		}
	}
}

// inferSubject returns what the rows of t are about. That is its entity unless the columns say otherwise: a file named
// hospital.csv may list patients, and one named shop.csv orders.
func (t *table) inferSubject() phrase {
	isPlace := slices.Contains(publicPlaces, t.entity.last())
	hasDemographics := t.hasColumn(func(c *column) bool {
		return c.words == "gender" || c.words == "sex" || c.words == "age" ||
			c.words.has("birth date", "date of birth", "dob")
	})
	hasVisitor := t.hasColumn(func(c *column) bool {
		return !c.isMeasureName() && c.words.has("customer", "client", "patient", "student", "guest", "buyer", "user",
			"order")
	})
	isListOfPlaces := t.label != nil || t.key != nil && t.key.matchOwnEntity() != noMatch
	switch {
	case slices.Contains(people, t.entity.last()):
		return t.entity
	case t.isPeople(), isPlace && hasDemographics:
		return "person"
	case isPlace && (hasVisitor || !isListOfPlaces):
		return "record"
	}
	return t.entity
}

// markPersonalReferences marks the columns that reference personal data, since they hold the same values.
func (d *drafter) markPersonalReferences(t *table) {
	for _, c := range t.filterColumns(func(c *column) bool { return c.target != nil && c.target.PII && !c.PII }) {
		c.PII = true
		d.Notef(c.qualifyName(), "marked pii, since it holds the values of %s", c.References)
	}
}

// hasPersonalName reports whether the name of c suggests personal data, and the data does not rule that out.
func (c *column) hasPersonalName() bool {
	t, name := c.table, c.words
	if name.last() == "long" && t.hasColumn(func(other *column) bool { return other.words.last() == "lat" }) {
		name = name.stem() + " lon"
	}
	entity := t.subject
	switch {
	case !isPersonalName(entity, name) && !isPersonalName(entity, wordsOf(c.Name)):
		return false
	case c.filled == 0:
		return true
	case c.isDate():
		return name.has("birth", "birthday", "birthdate", "dob", "born")
	case c.getFlagValues() != nil:
		return name.has(sensitiveNames...) // phone_service, but hiv_positive
	case name.has(coordinateNames...):
		return !t.isGazetteer() && !(c.isIntegral && c.maximum < 1000)
	case name.has(textIdentityNames...) && !name.has(identityNames...):
		return c.isText() && (c.distinct > 2 || c.distinct == c.filled) || c.minimum >= 1e6
	case name.has("email", "emails", "address", "street") && c.sqlType.IsNumber():
		return name.has("number", "no")
	case name == "ship name":
		return computeShare(c.samples, isFullName) >= 0.1 ||
			t.hasColumnNamed("ship address", "ship city")
	case name.last() == "name":
		return !c.holdsCompanyNames()
	}
	return true
}

// holdsCompanyNames reports whether many samples name organisations, and none names a person.
func (c *column) holdsCompanyNames() bool {
	return computeShare(c.samples, isCompanyName) >= 0.3 && !slices.ContainsFunc(c.samples, isFullName)
}

// findPersonalValues names the kind of personal data in the samples of c, or returns "".
func (c *column) findPersonalValues() string {
	if slices.ContainsFunc(c.emailCandidates, emailAddress().MatchString) {
		return "email addresses"
	}
	if c.holdsCoordinates() {
		return "coordinates"
	}
	if len(c.samples) == 0 {
		return ""
	}
	isPublicColumn := isPublic(c.table.subject, c.words) && !c.isNote() ||
		c.words.has("version", "isbn", "sku", "part", "product")
	for _, p := range valuePatterns {
		if p.isPublic && isPublicColumn {
			continue
		}
		if share := computeShare(c.samples, p.matches); share > 0 && share >= p.minShare {
			return p.kind
		}
	}
	if c.isText() && c.hasLetters && c.holdsPersonNames() {
		return "people's names"
	}
	if c.isText() && c.holdsDiagnoses() {
		return "diagnoses"
	}
	return ""
}

// holdsPersonNames needs less evidence from the values the more the name of c suggests a person.
func (c *column) holdsPersonNames() bool {
	owner := c.words.singular()
	if stem, found := c.words.cutSuffix("name"); found {
		if owner = stem; stem == "" || c == c.table.label {
			owner = c.table.subject
		}
	}
	isRole := slices.Contains(people, owner.last()) || slices.Contains(personRoles, owner.last()) ||
		owner.last() == "to"
	if isThing(owner) && !isRole {
		return false
	}
	fullNameShare := computeShare(c.samples, isFullName)
	givenNameShare := computeShare(c.samples, func(value string) bool {
		return !strings.Contains(value, " ") && isGivenName(value)
	})
	if !isRole {
		// The list of given names is short, so in a long column a few hits among name-shaped values are enough.
		isLong := len(c.samples) >= 50
		return fullNameShare >= 0.3 || givenNameShare >= 0.5 && len(c.samples) >= 3 ||
			isLong && (fullNameShare >= 0.06 && computeShare(c.samples, hasNameShape) >= 0.8 || givenNameShare >= 0.12)
	}
	hasManyValues := c.distinct >= 10 || c.distinct == c.filled
	return fullNameShare >= 0.05 || givenNameShare >= 0.25 ||
		hasManyValues && owner.last() != "to" && computeShare(c.samples, hasNameShape) >= 0.7 && !c.holdsCompanyNames()
}

func (c *column) isNote() bool { return slices.Contains(noteWords, c.words.last()) }

// isUnclearedText reports whether c is free text that may mention a person. Text is cleared if it describes a thing,
// if it repeats as a category does, or if every value was sampled and none can hold a name.
func (c *column) isUnclearedText() bool {
	t := c.table
	if !c.isText() || !c.hasLetters || c.keySuffix != "" || c.words.has("name", "title") {
		return false
	}
	hasOwnName := t.label != nil && !t.label.words.has("subject", "description") && !t.isPeople()
	describesThing := isThing(t.subject) && !t.subject.has("event") || hasOwnName
	minWordCount := 6
	if c.isNote() {
		minWordCount = 2
	} else if describesThing || 2*c.distinct < c.filled {
		return false
	}
	isSentence := func(value string) bool { return strings.Count(value, " ")+1 >= minWordCount }
	if computeShare(c.samples, isSentence) < 0.3 {
		return false
	}
	return !c.isFullySampled() || slices.ContainsFunc(c.samples, mayMentionPerson)
}

// isFullySampled reports whether the samples hold every distinct value of c, but for the empty string.
func (c *column) isFullySampled() bool { return int64(len(c.samples))+1 >= c.distinct }
