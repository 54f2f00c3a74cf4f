package draft

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var (
	// identityNames are personal data in any table.
	identityNames = splitList(`email, e mail, emails, first name, firstname, last name, lastname, fname, lname,
		middle name, given name, family name, maiden name, surname, forename, username, birth, birthday, birthdate,
		dob, ssn, social security, national id, passport, aadhaar, aadhar, tax id, license number, licence number,
		drivers license, iban, account number, card number, credit card, cvv, password, passwd, api key, mrn,
		medical record`)
	// textIdentityNames are personal data as text, and something else as numbers: IP is also innings pitched.
	textIdentityNames = splitList("ip,pan,token,secret,login")
	// contactNames are personal data unless they belong to a public place.
	contactNames = splitList(`phone, telephone, tel, fax, mobile number, mobile no, cell number, address, addr,
		street, postcode, postal code, post code, zip, zipcode, pincode, pin code, full name, fullname, nickname`)
	coordinateNames = splitList(`lat, latitude, lon, lng, longitude, coordinate, coordinates, coord, coords,
		geolocation, gps, latlng, latlon, easting, northing`)
	// sensitiveNames are personal data unless the table lists them, or its rows are places or jobs.
	sensitiveNames = splitList(`salary, ethnicity, ethnic, religion, diagnosis, diagnoses, diag, icd,
		medical condition, health condition, medical history, blood type, blood group, hiv, disability,
		sexual orientation, political affiliation, criminal record, caste`)
	// personalDetails are personal data in a table of people, or after a word for a person.
	personalDetails = strings.Fields(`name mobile cell photo picture avatar notes note bio race disease
		medication allergies pay wage`)

	people = strings.Fields(`customer client user member employee staff person people patient student teacher
		doctor passenger guest host contact lead subscriber applicant candidate driver owner manager rep agent tenant
		donor author buyer recipient sender salesperson salesman representative individual resident worker nurse
		physician instructor professor faculty participant attendee visitor volunteer respondent borrower cardholder
		holder policyholder beneficiary shopper rider courier technician cashier reviewer supervisor assignee
		requester dependent guardian spouse victim citizen voter consultant clinician therapist`)
	// publicPlaces have an address, a phone number and coordinates that anyone may know.
	publicPlaces = strings.Fields(`store shop branch outlet office warehouse depot factory plant facility site
		building restaurant cafe hotel cinema theater theatre museum library stadium venue park school college
		university campus hospital clinic pharmacy bank airport station stop port terminal department business company
		organization organisation institution agency airline brand team club city town county district state province
		region territory country nation zone zipcode postcode zip mountain lake river volcano earthquake landmark
		attraction sensor server weather capital`)
	// namedThings have names that may be borrowed from people.
	namedThings = strings.Fields(`product item sku article model ship vessel boat aircraft car vehicle storm
		hurricane film movie book song album track show game title series character course project program campaign
		event award fund plan category type status street road place location neighborhood neighbourhood supplier
		vendor manufacturer publisher carrier pet animal horse dog cat breed species wine color colour label
		collection`)
	// derivedEndings mark a column that points to personal data, or describes it, without holding it.
	derivedEndings = strings.Fields(`id sk key count type status verified flag opt amount fee rate sent service
		model brand domain provider campaign opens clicks opened clicked calls orders sales city state country region
		length size consent subject template band range min max`)
)

// NamesPersonalData reports whether a column's name, in a table of that name, suggests personal data.
func NamesPersonalData(table, column string) bool {
	return isPersonalName(entityOf(table), wordsOf(column))
}

func isPersonalName(entity, name phrase) bool {
	switch {
	case name.has("tax id"):
		isTaxpayerID := name.stem() == "tax" || name.has(people...) || name.has("federal", "national", "personal")
		return isTaxpayerID && !entity.has("tax")
	case name.has("national id", "passport id", "api key", "secret key", "blood type"):
		return true
	case name.has("diagnosis") && name.last() == "id":
		return !entity.has("diagnosis")
	case slices.Contains(derivedEndings, name.last()), name.has("type code", "status code"),
		name.startsWithAny("is", "has", "min", "max", "avg", "average", "median", "num"):
		return false
	case name.has(identityNames...), name.has(textIdentityNames...), strings.Contains(string(name), "email"):
		return true
	case name == "mobile", name.has(contactNames...), strings.HasSuffix(string(name), "phonenumber"):
		isNameOfThing := name == entity && name == "phone" || name.has("full name", "nickname") && isThing(entity)
		return !isPublic(entity, name) && !isNameOfThing
	case name.has(coordinateNames...):
		return !isPublic(entity, name)
	case name.has(sensitiveNames...):
		isCodeList := slices.Contains(sensitiveNames, entity.last()) && entity != "salary"
		return !isPublic(entity, name) && !isCodeList && !entity.has("job", "position", "grade")
	case name.has("photo", "avatar", "born"):
		return entity.has(people...)
	case !slices.Contains(personalDetails, name.last()):
		return false
	case name.stem() == "", matchEntity(name.stem(), entity) == abbreviated:
		return slices.Contains(people, entity.last())
	case name.stem() == "display":
		return !isThing(entity)
	}
	return slices.Contains(people, name.stem().last()) ||
		slices.Contains([]phrase{"ship", "ship to", "shipping", "billing", "bill to"}, name.stem()) &&
			!entity.has("ship", "vessel")
}

// isPublic reports whether a column describes a public place: its name says so, or else its table's does.
func isPublic(entity, name phrase) bool {
	if name.has(people...) || name.has("home", "personal") {
		return false
	}
	// A person has an office phone and a bank address too.
	isOwnedByPlace := name.removeWords(contactNames).has(publicPlaces...) &&
		!name.has("office", "business", "company", "bank", "city", "state")
	return slices.Contains(publicPlaces, entity.last()) || isOwnedByPlace
}

func isThing(entity phrase) bool {
	entity = entity.trimSuffix(extensionWords...)
	return slices.Contains(publicPlaces, entity.last()) || slices.Contains(namedThings, entity.last())
}

func hasPersonalField(entity phrase, t sql.Type) bool {
	return slices.ContainsFunc(t.Fields(), func(f sql.Field) bool {
		return isPersonalName(entity, wordsOf(f.Name)) || hasPersonalField(entity, f.Type)
	})
}
