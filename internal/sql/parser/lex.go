package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A lexer cuts text into tokens by one dialect's rules of quoting, and drops the comments.
type lexer struct {
	sql.FirstError
	dialect sql.Dialect
	text    string
	at      int // the next byte
	counted int // the byte that pos describes
	pos     sql.Pos
}

// symbols stand longest first.
var symbols = strings.Fields(`!~~* !~~ !~* ~~* <=> ->> <= >= <> != == || :: // ** << >> !~ ~* ~~ -> => := &&`)

// lex appends the tokens of text to tokens, ending with an endToken.
func lex(text string, dialect sql.Dialect, tokens []token) ([]token, error) {
	if len(text) > sql.MaxBytes {
		return nil, sql.Errorf(sql.CodeTooLarge, sql.Pos{}, "the query is %d bytes long; the limit is %d", len(text),
			sql.MaxBytes)
	}
	if !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return nil, sql.Errorf(sql.CodeSyntax, sql.Pos{},
			"the query holds a NUL or bytes that are not UTF-8; send it as UTF-8 text")
	}
	l := lexer{dialect: dialect, text: text, pos: sql.Pos{Line: 1, Column: 1}}
	open := make([]int, 0, sql.MaxNesting)
	for l.Err == nil {
		t := l.next()
		t.end = int32(l.at)
		switch {
		case t.kind == endToken:
			if len(open) > 0 {
				l.Failf(sql.CodeSyntax, tokens[open[len(open)-1]].pos, "this parenthesis is never closed")
			}
			return append(tokens, t), l.Err
		case t.key == "(" && len(open) == sql.MaxNesting:
			l.Failf(sql.CodeTooLarge, t.pos, "the query nests more than %d levels deep; flatten it with CTEs",
				sql.MaxNesting)
		case t.key == "(":
			open = append(open, len(tokens))
		case t.key == ")" && len(open) == 0:
			l.Failf(sql.CodeSyntax, t.pos, "this parenthesis closes nothing")
		case t.key == ")":
			tokens[open[len(open)-1]].closer = int32(len(tokens))
			open = open[:len(open)-1]
		}
		tokens = append(tokens, t)
	}
	return tokens, l.Err
}

// peek returns the byte that stands ahead bytes on, or 0 past the end.
func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.text) {
		return l.text[l.at+ahead]
	}
	return 0
}

func (l *lexer) position() sql.Pos {
	for ; l.counted < l.at; l.counted++ {
		if c := l.text[l.counted]; c == '\n' {
			l.pos = sql.Pos{Line: l.pos.Line + 1, Column: 1}
		} else if utf8.RuneStart(c) {
			l.pos.Column++
		}
	}
	return l.pos
}

func (l *lexer) next() token {
	l.skipBlanks()
	t := token{pos: l.position(), start: int32(l.at)}
	switch c := l.peek(0); {
	case c == 0:
	case c == '\'' || c == '"' && l.dialect.HasMySQLQuoting():
		t.kind, t.text = textToken, l.quoted(c, l.dialect.HasMySQLQuoting())
	case c == '"' || c == '`' && (l.dialect.HasMySQLQuoting() || l.dialect == sql.SQLite):
		t.kind, t.text = quotedToken, l.quotedName(c)
	case c == '[' && l.dialect == sql.SQLite:
		t.kind, t.text = quotedToken, l.quotedName(']')
	case c == '`':
		l.Failf(sql.CodeSyntax, t.pos, `%s does not quote names with backticks; write "name"`, l.dialect)
	case c|0x20 == 'e' && l.peek(1) == '\'' && l.dialect <= sql.PostgreSQL:
		l.at++
		t.kind, t.text = textToken, l.quoted('\'', true)
	case sql.IsDigit(c) || c == '.' && sql.IsDigit(l.peek(1)):
		t.kind, t.text = numberToken, l.number()
	case sql.IsLetter(c) || c >= utf8.RuneSelf:
		t.kind, t.text = wordToken, l.word(true)
		word := keywordOf(t.text)
		t.key, t.reserved = word.key, word.reserved
		if len(t.text) == 1 && l.peek(0) == '\'' {
			l.Failf(sql.CodeUnsupported, t.pos,
				"literals of the form %s'...' are not supported; write plain text and CAST it", t.text)
		}
	case l.dialect == sql.PostgreSQL && measurePostgresOperator(l.text[l.at:]) > 0:
		l.at += measurePostgresOperator(l.text[l.at:])
		t.kind, t.text = symbolToken, l.text[t.start:l.at]
		t.key = t.text
	case c == '$' || c == '?' || c == ':' && sql.IsLetter(l.peek(1)) && !l.followsOperand():
		t.kind, t.text = l.placeholder()
	default:
		t.kind, t.text = symbolToken, l.symbol()
		t.key = t.text
	}
	return t
}

// followsOperand tells the colon of {'k':v} and x[a:b] from that of :name.
func (l *lexer) followsOperand() bool {
	if l.at == 0 {
		return false
	}
	c := l.text[l.at-1]
	return sql.IsLetter(c) || sql.IsDigit(c) || c == '\'' || c == '"' || c == ')'
}

func (l *lexer) skipBlanks() {
	for {
		switch c := l.peek(0); {
		case c == ' ' || '\t' <= c && c <= '\r':
			l.at++
		case c == '-' && l.peek(1) == '-' && (l.dialect != sql.MySQL || l.peek(2) <= ' '),
			c == '#' && l.dialect == sql.MySQL:
			for c := l.peek(0); c != 0 && c != '\n' && c != '\r'; c = l.peek(0) {
				l.at++
			}
		case c == '/' && l.peek(1) == '*':
			l.skipComment()
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.text[l.at:])
			if !unicode.IsSpace(r) {
				return
			}
			l.at += size
		default:
			return
		}
	}
}

func (l *lexer) skipComment() {
	start, nests := l.position(), l.dialect <= sql.PostgreSQL || l.dialect == sql.Spark
	if l.dialect == sql.MySQL && (l.peek(2) == '!' || l.peek(2) == 'M' && l.peek(3) == '!') {
		l.Failf(sql.CodeUnsupported, start, "comments that MySQL runs as code are not supported; write the SQL itself")
	}
	l.at += 2
	for depth := 1; depth > 0; l.at++ {
		switch c := l.peek(0); {
		case c == 0:
			l.Failf(sql.CodeSyntax, start, "this comment is never closed")
			return
		case c == '*' && l.peek(1) == '/':
			depth--
			l.at++
		case c == '/' && l.peek(1) == '*' && nests:
			depth++
			l.at++
		}
	}
}

func (l *lexer) word(withDollars bool) string {
	start := l.at
	for {
		c, size := l.peek(0), 1
		if c >= utf8.RuneSelf {
			var r rune
			if r, size = utf8.DecodeRuneInString(l.text[l.at:]); unicode.IsSpace(r) {
				break
			}
		} else if !sql.IsLetter(c) && !sql.IsDigit(c) && (c != '$' || !withDollars) {
			break
		}
		l.at += size
	}
	return l.text[start:l.at]
}

func (l *lexer) digits() {
	for sql.IsDigit(l.peek(0)) || l.peek(0) == '_' && sql.IsDigit(l.peek(1)) && sql.IsDigit(l.text[l.at-1]) {
		l.at++
	}
}

func (l *lexer) number() string {
	start := l.at
	l.digits()
	if l.peek(0) == '.' {
		l.at++
		l.digits()
	}
	if sign := l.peek(1) == '+' || l.peek(1) == '-'; l.peek(0)|0x20 == 'e' &&
		(sql.IsDigit(l.peek(1)) || sign && sql.IsDigit(l.peek(2))) {
		l.at += 2
		l.digits()
	}
	if sql.IsLetter(l.peek(0)) {
		l.word(true)
		l.Failf(sql.CodeSyntax, l.pos, "%s is not a decimal number; put a name that starts with a digit in quotes",
			sql.Abbreviate(l.text[start:l.at]))
	}
	return strings.ReplaceAll(l.text[start:l.at], "_", "")
}

// placeholder reads ?, ?1, $1, $name or :name, or else text between dollar quotes.
func (l *lexer) placeholder() (tokenKind, string) {
	start := l.at
	l.at++
	if l.text[start] == '?' {
		l.digits()
		return paramToken, l.text[start:l.at]
	}
	l.word(false)
	if l.text[start] != '$' || l.peek(0) != '$' || l.dialect > sql.PostgreSQL {
		return paramToken, l.text[start:l.at]
	}
	l.at++
	quote := l.text[start:l.at]
	text, _, closed := strings.Cut(l.text[l.at:], quote)
	if !closed {
		l.Failf(sql.CodeSyntax, l.pos, "this quote is never closed")
		return textToken, ""
	}
	l.at += len(text) + len(quote)
	return textToken, text
}

func (l *lexer) symbol() string {
	rest := l.text[l.at:]
	if next := l.peek(1); next > ' ' && !sql.IsLetter(next) && !sql.IsDigit(next) && next != '"' {
		for _, symbol := range symbols {
			if strings.HasPrefix(rest, symbol) {
				l.at += len(symbol)
				return symbol
			}
		}
	}
	l.at++
	return rest[:1]
}

// IsNumber reports whether text is exactly one number, with an optional minus sign.
func IsNumber(text string) bool {
	l := lexer{text: strings.TrimPrefix(text, "-")}
	return (sql.IsDigit(l.peek(0)) || l.peek(0) == '.' && sql.IsDigit(l.peek(1))) && l.number() == l.text &&
		l.Err == nil
}
