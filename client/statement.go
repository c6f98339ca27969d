package client

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// statement is one statement of a request. It is lexed but not parsed, so that
// the client can send syntax that only the server knows.
type statement struct {
	// index is the place, in the caller's list, of the text that it came from.
	index int
	// tokens ends with a semicolon.
	tokens []token
	// masked is the text to show.
	masked string
}

type token struct {
	// space is what goes before the token. It holds no comment: versions disagree
	// on where a bare "--" ends, and what is sent must be what was checked.
	space string
	text  string
}

// is folds case as the server does, which reads two-byte ſ and ı as S and I.
func (t token) is(word string) bool {
	return len(t.text) <= 2*len(word) && strings.ToUpper(t.text) == word
}

func (t token) quoted() bool { return len(t.text) >= 2 && strings.ContainsAny(t.text[:1], "'\"`") }

// value is a string's content, or a name as the server reads it.
func (t token) value() string {
	if !t.quoted() {
		return strings.ToUpper(t.text)
	}
	mark := t.text[:1]
	return strings.ReplaceAll(t.text[1:len(t.text)-1], mark+mark, mark)
}

func join(tokens []token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 {
			text.WriteString(t.space)
		}
		text.WriteString(t.text)
	}
	return text.String()
}

// split cuts text into statements, and leaves out empty ones.
func split(text string) ([]statement, error) {
	tokens, err := lex(text)
	if err != nil {
		return nil, err
	}
	tokens = append(tokens, token{text: ";"})
	var statements []statement
	start := 0
	for i, t := range tokens {
		if t.text != ";" {
			continue
		}
		if i > start {
			statements = append(statements, statement{tokens: tokens[start : i+1]})
		}
		start = i + 1
	}
	return statements, nil
}

// find returns the place of the first token that is word, or -1.
func (s statement) find(word string) int {
	return slices.IndexFunc(s.tokens, func(t token) bool { return t.is(word) })
}

func (s statement) deletesTopic() bool {
	if !s.tokens[0].is("DROP") {
		return false
	}
	for i, t := range s.tokens[1:] {
		if t.is("TOPIC") && s.tokens[i].is("DELETE") {
			return true
		}
	}
	return false
}

func (s statement) isSetting() bool {
	return slices.ContainsFunc([]string{"SET", "UNSET", "DEFINE", "UNDEFINE"}, s.tokens[0].is)
}

func (s statement) insertsRow() bool {
	return s.tokens[0].is("INSERT") && s.find("VALUES") >= 0 && s.find("SELECT") < 0
}

func (s statement) isAssert() bool { return s.tokens[0].is("ASSERT") }

var timeUnits = map[string]time.Duration{
	"MILLISECOND": time.Millisecond, "SECOND": time.Second, "MINUTE": time.Minute,
	"HOUR": time.Hour, "DAY": 24 * time.Hour,
}

// wait is how long the server may hold back its reply to an ASSERT, or unknown
// where a variable hides that.
func (s statement) wait(unknown time.Duration) time.Duration {
	if !s.isAssert() {
		return 0
	}
	clause := s.tokens[max(len(s.tokens)-4, 0):] // TIMEOUT 3 SECONDS ;
	if !clause[0].is("TIMEOUT") {
		return time.Second
	}
	count, err := strconv.ParseFloat(clause[1].text, 64)
	unit, known := timeUnits[strings.TrimSuffix(clause[2].value(), "S")]
	if err != nil || !known {
		return unknown
	}
	const year = 365 * 24 * time.Hour // keeps the sum from overflowing
	return time.Duration(min(count*float64(unit), float64(year)))
}

// subject is the verb, kind and name, which survive the server's reprinting.
func (s statement) subject() (words [3]string) {
	optional := []string{"OR", "REPLACE", "IF", "NOT", "EXISTS", "SOURCE", "SINK"}
	n := 0
	for _, t := range s.tokens {
		if n < len(words) && !slices.ContainsFunc(optional, t.is) {
			words[n] = t.value()
			n++
		}
	}
	return words
}

// mask sets s.masked, and returns the secrets to keep out of the server's
// messages. It does not count on the statement being well formed, since that is
// just when the server quotes it.
func (s *statement) mask() (secrets []string) {
	from := s.settingsStart()
	shown := slices.Clone(s.tokens)
	key := ""
	for i := from; i < len(shown); i++ {
		t := shown[i]
		if len(t.text) == 1 && strings.Contains("(),=;", t.text) {
			continue
		}
		// The last token is the semicolon, so there is a next one.
		before := s.tokens[i-1].text
		if s.tokens[i+1].text == "=" && (i == from || before == "(" || before == ",") {
			key = t.value()
			continue
		}
		value := t.text
		if t.quoted() {
			value = t.value()
		}
		sensitive := key == "" || secret.InSetting(key, value)
		if !sensitive && (s.tokens[0].is("SET") || key == classKey && before == "=") {
			continue
		}
		shown[i].text = "'" + secret.Redacted + "'"
		if sensitive || worthHiding(key, value) {
			secrets = append(secrets, value)
		}
	}
	s.masked = join(shown)
	return secrets
}

// settingsStart is the place from which the tokens are settings that may be
// secret. It is the end for a statement that has none.
func (s statement) settingsStart() int {
	if s.tokens[0].is("SET") || s.tokens[0].is("DEFINE") {
		return 1
	}
	open := s.find("(")
	if open < 0 {
		open = len(s.tokens)
	}
	head := statement{tokens: s.tokens[:min(open, 4)]}
	// A misspelled connector is still known by its class.
	hasClass := slices.ContainsFunc(s.tokens, func(t token) bool { return t.value() == classKey })
	connector := head.find("CONNECTOR") >= 0 || head.find("SINK") >= 0 || hasClass
	if !connector || head.find("STREAM") >= 0 || head.find("TABLE") >= 0 || head.find("INTO") >= 0 {
		return len(s.tokens)
	}
	if with := s.find("WITH"); with >= 0 && with < open {
		return with + 1
	}
	return max(open, 1)
}
