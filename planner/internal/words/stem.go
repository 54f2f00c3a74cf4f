package words

import "strings"

// otherForms maps abbreviations, spellings and irregular plurals to one form.
var otherForms = map[string]string{
	"avg": "average", "mean": "average", "pct": "percent", "percentage": "percent", "percentages": "percent",
	"qty": "quantity", "amt": "amount", "num": "number", "nbr": "number", "cnt": "count", "dept": "department",
	"depts": "department", "yr": "year", "yrs": "year", "qtr": "quarter", "qtrs": "quarter", "wk": "week",
	"wks": "week", "hr": "hour", "hrs": "hour", "canceled": "cancelled", "centre": "center", "centres": "center",
	"colour": "color", "colours": "color", "programme": "program", "programmes": "program",
	"people": "person", "salespeople": "salesperson", "children": "child", "men": "man", "women": "woman",
	"salesmen": "salesman", "indices": "index", "criteria": "criterion", "diagnoses": "diagnosis",
	"analyses": "analysis", "shelves": "shelf", "halves": "half", "series": "series", "species": "species",
	"news": "news", "movies": "movie", "cookies": "cookie", "calories": "calorie", "buses": "bus", "skus": "sku",
	"menus": "menu", "gas": "gas", "has": "has", "was": "was", "does": "does", "its": "its", "yes": "yes",
	"incl": "including", "excl": "excluding", "rev": "revenue", "cust": "customer", "mth": "month", "mths": "month",
	"kilometer": "km", "kilometers": "km", "kilometre": "km", "kilometres": "km", "kilo": "kg", "kilos": "kg", "kilogram": "kg", "kilograms": "kg",
	"quizzes": "quiz", "niches": "niche", "heroes": "hero", "cargoes": "cargo", "taxis": "taxi", "kpis": "kpi",
}

// Stem returns a folded word in the singular.
func Stem(text string) string {
	if form, ok := otherForms[text]; ok {
		return form
	}
	switch n := len(text); {
	case n < 3 || text[n-1] != 's' || hasSuffix(text, "ss", "us", "is"):
		return text
	case n > 4 && hasSuffix(text, "ies"):
		return text[:n-3] + "y"
	case hasSuffix(text, "sses", "xes", "ches", "shes", "tuses", "puses", "nuses"):
		return text[:n-2]
	default:
		return text[:n-1]
	}
}

// IsPlural reports whether the word is a plural.
func (w Word) IsPlural() bool {
	return w.Text != w.Stem && hasSuffix(w.Text, "s", "people", "men", "children")
}

var irregularRoots = map[string]string{
	"sold": "sell", "sale": "sell", "bought": "buy", "spent": "spend", "paid": "pay", "lent": "lend", "sent": "send",
	"won": "win", "lost": "lose", "loss": "lose", "flew": "fly", "flown": "fly", "flight": "fly", "rode": "ride",
	"ridden": "ride", "drove": "drive", "driven": "drive", "wrote": "write", "written": "write", "taught": "teach",
	"built": "build", "held": "hold", "gave": "give", "given": "give", "took": "take", "taken": "take",
	"failure": "fail", "left": "leave", "subscription": "subscribe", "resolution": "resolve",
	"consumption": "consume", "production": "produce", "application": "apply", "applicant": "apply", "delivery": "deliver",
	"withdrew": "withdraw", "withdrawn": "withdraw", "departure": "depart", "registration": "register",
}

// Root returns what a verb shares with its forms and its nouns: "ship" for shipped, shipping, shipper
// and shipment. It need not be a word.
func Root(stem string) string {
	if root, ok := irregularRoots[stem]; ok {
		stem = root
	} else if prefix, ok := strings.CutSuffix(stem, "mission"); ok && prefix != "" {
		stem = prefix + "mit"
	}
	for _, suffix := range []string{"ment", "able", "ing", "ed", "ion", "al"} {
		if cut, ok := strings.CutSuffix(stem, suffix); ok && len(cut) >= 3 {
			stem = cut
			break
		}
	}
	for _, suffix := range []string{"er", "e", "at"} {
		if cut, ok := strings.CutSuffix(stem, suffix); ok && len(cut) >= 3 {
			stem = cut
		}
	}
	if n := len(stem); n > 3 && stem[n-1] == stem[n-2] {
		return stem[:n-1]
	} else if n > 3 && stem[n-1] == 'y' {
		return stem[:n-1] + "i"
	}
	return stem
}

// IsPast reports whether a folded word looks like a past tense or participle.
func IsPast(text string) bool {
	return len(text) > 4 && strings.HasSuffix(text, "ed") || irregularPast[text]
}

var irregularPast = NewSet(`sold bought spent paid lent sent won lost flew flown rode ridden drove driven wrote written
	taught built held gave given took taken withdrew withdrawn used left`)

func hasSuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}
