package sql

var textFunctions = []Function{
	{"ascii", nil, ScalarFunction, 1, 1, "text", "The code point of the first character, or 0."},
	{"chr", []string{"char"}, ScalarFunction, 1, 1, "code", "The character with that code point."},
	{"concat", nil, ScalarFunction, 1, Variadic, "value, ...", "The values joined as text, leaving out NULLs."},
	{"concat_ws", nil, ScalarFunction, 2, Variadic, "separator, value, ...", "The values joined by a separator, leaving out NULLs."},
	{"contains", nil, ScalarFunction, 2, 2, "text, part", "Whether the text contains the part, or a list the value."},
	{"ends_with", []string{"endswith", "suffix"}, ScalarFunction, 2, 2, "text, part", "Whether the text ends with the part."},
	{"format", nil, ScalarFunction, 1, Variadic, "format, value, ...", "The values in a constant format with placeholders such as {}, {0}, {:>8} and {:,.2f}."},
	{"initcap", nil, ScalarFunction, 1, 1, "text", "Each word with a capital first letter and the rest in lower case."},
	{"left", nil, ScalarFunction, 2, 2, "text, n", "The first n characters; for a negative n, all but the last."},
	{"length", []string{"len", "char_length", "character_length"}, ScalarFunction, 1, 1, "text", "The number of characters, or of a list's elements."},
	{"levenshtein", []string{"editdist3"}, ScalarFunction, 2, 2, "a, b", "The number of one-byte edits that turn a into b."},
	{"lower", []string{"lcase"}, ScalarFunction, 1, 1, "text", "The text in lower case."},
	{"lpad", nil, ScalarFunction, 2, 3, "text, length[, fill]",
		"The text truncated, or padded on the left, to a length."},
	{"ltrim", nil, ScalarFunction, 1, 2, "text[, characters]", "The text without leading spaces, or the given characters."},
	{"octet_length", []string{"strlen"}, ScalarFunction, 1, 1, "text", "The number of bytes."},
	{"printf", nil, ScalarFunction, 1, Variadic, "format, value, ...", "The values in a constant format with placeholders such as %s, %05d, %,.2f and %e."},
	{"repeat", nil, ScalarFunction, 2, 2, "text, n", "The text n times."},
	{"replace", nil, ScalarFunction, 3, 3, "text, from, to", "The text with every from replaced."},
	{"reverse", nil, ScalarFunction, 1, 1, "text", "The characters in reverse order."},
	{"right", nil, ScalarFunction, 2, 2, "text, n", "The last n characters; for a negative n, all but the first."},
	{"rpad", nil, ScalarFunction, 2, 3, "text, length[, fill]",
		"The text truncated, or padded on the right, to a length."},
	{"rtrim", nil, ScalarFunction, 1, 2, "text[, characters]", "The text without trailing spaces, or the given characters."},
	{"split_part", nil, ScalarFunction, 3, 3, "text, separator, n", "The nth part, from 1; from the end if n is negative."},
	{"starts_with", []string{"startswith", "prefix"}, ScalarFunction, 2, 2, "text, part", "Whether the text starts with the part."},
	{"string_split", []string{"str_split", "string_to_array"}, ScalarFunction, 2, 2, "text, separator", "The parts as a list."},
	{"strip_accents", []string{"unaccent"}, ScalarFunction, 1, 1, "text", "The text without accents."},
	{"strpos", []string{"instr", "position"}, ScalarFunction, 2, 2, "text, part",
		"The 1-based position of the first occurrence of part, or 0."},
	{"substring", []string{"substr"}, ScalarFunction, 2, 3, "text, start[, length]", "The characters from start, counted from 1; from the end if it is negative."},
	{"translate", nil, ScalarFunction, 3, 3, "text, from, to", "Each character of from replaced by its match in to, or dropped."},
	{"trim", []string{"btrim"}, ScalarFunction, 1, 2, "text[, characters]", "The text without leading and trailing spaces, or the given characters."},
	{"upper", []string{"ucase"}, ScalarFunction, 1, 1, "text", "The text in upper case."},
}

var regexpFunctions = []Function{
	{"regexp_extract", nil, ScalarFunction, 2, 4, "text, pattern[, group[, options]]", "The first match or one of its groups, or empty text."},
	{"regexp_extract_all", nil, ScalarFunction, 2, 4, "text, pattern[, group[, options]]", "Every match, or one group of each, as a list."},
	{"regexp_full_match", nil, ScalarFunction, 2, 3, "text, pattern[, options]", "Whether the whole text matches."},
	{"regexp_matches", []string{"regexp_like", "rlike"}, ScalarFunction, 2, 3, "text, pattern[, options]", "Whether any part matches. Options: i ignores case, s lets a dot match a line break, l takes the pattern literally."},
	{"regexp_replace", nil, ScalarFunction, 3, 4, "text, pattern, replacement[, options]", "The first match replaced, or all with option g. \\1 stands for a group."},
	{"regexp_split_to_array", []string{"string_split_regex"}, ScalarFunction, 2, 3, "text, pattern[, options]", "The parts between matches, as a list."},
}

var jsonFunctions = []Function{
	{"json", nil, ScalarFunction, 1, 1, "text", "The text, for another JSON function to read; also written text::JSON."},
	{"json_array_length", nil, ScalarFunction, 1, 2, "text[, path]", "The number of an array's elements, or 0 for any other value."},
	{"json_extract", nil, ScalarFunction, 2, 2, "text, path", "The JSON at the path, to be cast or read further; also written text -> path."},
	{"json_extract_string", []string{"json_extract_path_text"}, ScalarFunction, 2, 2, "text, path",
		"The value at the path as text, or NULL; also written text ->> path. " +
			"A path is a constant: a key, an index from 0, or $.key[0].other."},
	{"json_valid", nil, ScalarFunction, 1, 1, "text", "Whether the text is JSON. The other functions fail where it is not."},
}

var hashFunctions = []Function{
	{"hash", nil, ScalarFunction, 1, Variadic, "value, ...", "A BIGINT hash of the values that stays the same across releases. It is not DuckDB's."},
	{"md5", nil, ScalarFunction, 1, 1, "text", "The MD5 digest in hexadecimal."},
	{"sha256", nil, ScalarFunction, 1, 1, "text", "The SHA-256 digest in hexadecimal."},
}
