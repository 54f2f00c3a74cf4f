package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPersonalDataByNameAndValue(t *testing.T) {
	given := strings.Fields("Anna Ben Carlos Dana Elif Farid Grace Hugo Ines John")
	family := strings.Fields("Berg Cole Diaz Evans Fischer Gupta Hall Ito Jones Khan")
	fullName := func(i int) string { return given[i%10] + " " + family[i/10%10] }
	rareName := func(i int) string { return family[i%10] + "o " + family[i/10%10] }
	street := func(i int) string { return fmt.Sprint(i, " ", family[i%10], " Street") }
	format := func(layout string) func(int) string { return func(i int) string { return fmt.Sprintf(layout, i) } }
	alternate := func(values ...string) func(int) string { return func(i int) string { return values[i%len(values)] } }
	for _, test := range []struct {
		column     string
		getValue   func(i int) string
		isPersonal bool
	}{
		{"orders.buyer", fullName, true},
		{"orders.approved_by", rareName, true},
		{"orders.field_7", fullName, true},
		{"orders.agent", alternate(given...), true},
		{"orders.ship_to", street, true},
		{"orders.destination", format("Lindenstraße %d"), true},
		{"orders.lat", format("59.91%03d"), true},
		{"orders.position", format(`"59.91%03d, 10.7500"`), true},
		{"orders.payment", alternate("4111111111111111", "5500005555555559"), true},
		{"orders.gate", func(i int) string {
			return alternate(fmt.Sprint("door ", i),
				"call +1 202 555 0100")(i % 100 / 99)
		}, true},
		{"orders.notes", format("left at door %d"), true}, // more values than are sampled
		{"orders.comment", alternate("left at the door", "spoke to Wojciechowska"), true},
		{"visits.diagnosis", alternate("Asthma", "Diabetes"), true},
		{"visits.finding", alternate("Type 2 diabetes", "Asthma", "Normal", "Broken arm"), true},
		{"export.field_3", alternate("acute bronchitis", "Melanoma", "none"), true},
		{"claims.code", alternate("E11.9", "J45.909", "I10"), true},
		{"customers.name", rareName, true},
		{"stores.manager_phone", format("555-01%02d"), true},

		{"orders.comment", alternate("left at the door", "nobody at home"), false},
		{"orders.buyer", alternate("Retail", "Public Sector"), false},
		{"orders.product_name", fullName, false},
		{"orders.tracking", format("1Z-999-%04d"), false},
		{"ships.name", fullName, false},
		{"ships.ship_name", rareName, false},
		{"voyages.ship_name", format("Aurora %d"), false},
		{"companies.name", fullName, false},
		{"customers.name", func(i int) string { return fullName(i) + " Ltd" }, false},
		{"customers.phone_service", alternate("Yes", "No"), false},
		{"customers.email", alternate("true", "false"), false},
		{"products.description", format("a light frame that folds to %d cm"), false},
		{"stores.address", street, false},
		{"airports.latitude", format("59.91%03d"), false},
		{"diagnoses.diagnosis", format("Type %d"), false},
		{"audits.finding", alternate("Missing signature", "Stress fracture in beam", "Late filing"), false},
		{"customers.sign", alternate("Aries", "Taurus", "Gemini", "Cancer", "Leo", "Virgo"), false},
		{"orders.product", alternate("Flu relief", "Allergy tablets"), false},
		{"orders.city", alternate("Tacoma", "Sonoma", "Oslo"), false},
		{"books.subject", alternate("Cancer", "Diabetes"), false},
		{"orders.shelf", format("A12.%d"), false},
		{"customers.address_since", alternate("2024-01-05", "2024-02-06"), false},
		{"fines.council_tax_id", format("%d"), false},
		{"jobs.min_salary", format("%d000"), false},
		{"pitchers.ip", format("%d.1"), false},
		{"releases.version", format("1.2.3.%d"), false},
	} {
		table, name, _ := strings.Cut(test.column, ".")
		c, _ := drafted(t, files{table + ".csv": buildCSV("id,"+name, 600, func(i int) string {
			return fmt.Sprint(i, ",", test.getValue(i))
		})})
		assert.Equal(t, test.isPersonal, column(c, test.column).PII, "%s such as %s", test.column, test.getValue(1))
	}
}

func TestAReferenceToPersonalDataIsPersonal(t *testing.T) {
	c, _ := drafted(t, files{
		"patients.csv": "ssn,ward\n100000001,A\n100000002,B\n", "stays.csv": "id,patient\n1,100000001\n2,100000001\n",
	})
	assert.Equal(t, "patients.ssn", column(c, "stays.patient").References)
	assert.True(t, column(c, "stays.patient").PII)
}

func TestAFileNamedAfterAPlaceMayListPeople(t *testing.T) {
	c, _ := drafted(t, files{
		"hospital.csv": "id,name,age,diagnosis\n1,Wojciech Ng,40,Flu\n",
		"shop.csv":     "order_id,address\n1,Elm Cottage\n",
	})
	for _, name := range []string{"hospital.name", "hospital.diagnosis", "shop.address"} {
		assert.True(t, column(c, name).PII, name)
	}
}

func TestCoordinatesUnderNeutralNames(t *testing.T) {
	for _, test := range []struct {
		table, header, format string
		first, second         [2]float64 // the ranges of the two columns
		isPersonal            bool
	}{
		{"deliveries", "x,y", "%.5f,%.5f", [2]float64{10.6, 10.9}, [2]float64{59.8, 60}, true},
		{"customers", "pos_x,pos_y", "%.6f,%.6f", [2]float64{-122, -70}, [2]float64{25, 48}, true},
		{"pings", "x,y", "%.4f,%.4f", [2]float64{-170, 175}, [2]float64{-50, 70}, true},
		{"trips", "a,b", "%.5f,%.5f", [2]float64{51.3, 51.7}, [2]float64{-0.4, 0.2}, true},

		{"stores", "x,y", "%.5f,%.5f", [2]float64{10.6, 10.9}, [2]float64{59.8, 60}, false},
		{"diamonds", "x,y", "%.2f,%.2f", [2]float64{4, 9}, [2]float64{4, 9}, false},
		{"embeddings", "x,y", "%.6f,%.6f", [2]float64{-60, 60}, [2]float64{-55, 58}, false},
		{"samples", "x,y", "%.6f,%.6f", [2]float64{0, 50}, [2]float64{0, 50}, false},
		{"scores", "x,y", "%.6f,%.6f", [2]float64{0.5, 0.9}, [2]float64{0.1, 0.3}, false},
		{"quotes", "bid,ask", "%.5f,%.5f", [2]float64{83.1, 83.9}, [2]float64{83.2, 84}, false},
		{"readings", "temperature,humidity", "%.5f,%.5f", [2]float64{20, 22}, [2]float64{45, 47}, false},
	} {
		const rowCount = 101
		interpolate := func(bounds [2]float64, i int) float64 {
			return bounds[0] + (bounds[1]-bounds[0])*float64(i%rowCount)/rowCount
		}
		c, _ := drafted(t, files{test.table + ".csv": buildCSV("id,"+test.header, rowCount, func(i int) string {
			return fmt.Sprint(i, ",",
				fmt.Sprintf(test.format, interpolate(test.first, i), interpolate(test.second, 7*i)))
		})})
		for name := range strings.SplitSeq(test.header, ",") {
			assert.Equal(t, test.isPersonal, column(c, test.table+"."+name).PII, "%s.%s", test.table, name)
		}
	}
}

func TestStatisticsOfDiseasesAreNotPersonal(t *testing.T) {
	c, _ := drafted(t, files{"health.csv": "year,cause,deaths\n2020,Malaria,10\n2020,Cancer,20\n2021,Cancer,30\n"})
	assert.False(t, column(c, "health.cause").PII)
}
