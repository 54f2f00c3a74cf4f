package draft

import (
	"slices"
	"strings"
)

var (
	// conditionNames are medical conditions. Words that also describe goods, weather or machines are left out.
	conditionNames = splitList(`acne, adhd, allergy, alzheimer, alzheimers, aneurysm, angina, anorexia, anxiety,
		arrhythmia, asthma, autism, back pain, bipolar, bulimia, cancer, cataract, chest pain, chickenpox, chlamydia,
		cholera, ckd, common cold, concussion, copd, covid, crohn, dementia, dengue, depression, diabetes, diabetic,
		diarrhea, diarrhoea, disease, disorder, eczema, embolism, epilepsy, fever, fibrillation, flu, gerd, gonorrhea,
		gout, headache, heart attack, heart failure, hernia, herpes, hiv, hypertension, hyperthyroidism, hypotension,
		hypothyroidism, infarction, infection, influenza, insomnia, kidney failure, kidney stones, lupus, malaria,
		malignant, measles, migraine, miscarriage, neoplasm, obesity, parkinson, parkinsons, pneumonia, pregnancy, ptsd,
		renal failure, schizophrenia, seizure, sepsis, sprain, syndrome, syphilis, tumor, tumour, typhoid, ulcer, uti`)
	conditionSuffixes = strings.Fields("itis emia osis iasis opathy algia noma phoma coma eloma plegia")
	// An ICD-10 code, with the dot that sets it apart from other codes.
	diagnosisCode = pattern(`^[A-TV-Z]\d\d\.[\dA-Z]{1,4}$`)
	// conditionCounts mark a table of statistics, whose rows are not about single people.
	conditionCounts = strings.Fields("cases deaths prevalence incidence mortality")
)

// holdsDiagnoses reports whether c holds medical conditions of people. A list of conditions, statistics about them and
// the descriptions of things are not personal data.
func (c *column) holdsDiagnoses() bool {
	t := c.table
	isCodeList := t.subject.has("diagnosis", "disease", "condition", "icd") && c.distinct == t.rows
	hasStatistics := t.hasColumn(func(other *column) bool {
		return other.sqlType.IsNumber() && other.words.has(conditionCounts...)
	})
	if !t.isPeople() && (isCodeList || hasStatistics || isThing(t.subject) && !t.subject.has("event")) {
		return false
	}
	if isThing(c.words.trimSuffix("name", "code").singular()) && !c.words.has("type", "category", "status", "label") {
		return false
	}
	// Codes of other kinds seldom start with many different letters.
	initials := map[byte]bool{}
	codeShare := computeShare(c.samples, func(value string) bool {
		isCode := len(value) > 4 && value[3] == '.' && diagnosisCode().MatchString(value)
		if isCode {
			initials[value[0]] = true
		}
		return isCode
	})
	return codeShare >= 0.5 && len(initials) > 1 || computeShare(c.samples, namesCondition) >= 0.25
}

func namesCondition(value string) bool {
	const minStemLength = 2
	words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r < 'a' || r > 'z' })
	return phraseOf(words).has(conditionNames...) || slices.ContainsFunc(words, func(word string) bool {
		return !slices.Contains(conditionLookalikes, word) && slices.ContainsFunc(conditionSuffixes,
			func(suffix string) bool {
				return len(word) >= len(suffix)+minStemLength && strings.HasSuffix(word, suffix)
			})
	})
}

// conditionLookalikes end as the name of a condition does.
var conditionLookalikes = strings.Fields("academia bohemia diagnosis nostalgia osmosis prognosis sonoma tacoma")
