package client

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ksqldiff/ksqldiff/internal/lazy"
	"github.com/ksqldiff/ksqldiff/internal/secret"
)

// shortSecret is the length below which a secret is removed only where it stands
// as a word. Removing each "a" from a message would both ruin it and spell out
// the secret.
const shortSecret = 4

// worthHiding reports whether to remove a connector's setting from messages.
// Values such as 1 or 'a' are words of any message, and no secret.
func worthHiding(name, value string) bool {
	return len(value) >= shortSecret || secret.InSetting(name, value)
}

// secretValues returns those values of SET that may be secret.
func secretValues(properties map[string]string) (values []string) {
	for name, value := range properties {
		if secret.InSetting(name, value) {
			values = append(values, value)
		}
	}
	return values
}

// embeddedSecret finds the password in a URL, connection string or JAAS entry,
// which a connector may quote apart from the rest of the value.
var embeddedSecret = lazy.Regexp(`(?i)://[^/:@\s]*:([^@\s]+)@|` +
	`(?:passw(?:or)?d|pwd|secret|token)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s;&]+))`)

// scrubber removes known secrets from text that the server wrote.
type scrubber struct {
	secrets []string
}

func newScrubber(values []string) *scrubber {
	var secrets []string
	for _, value := range values {
		secrets = append(secrets, value)
		for _, match := range embeddedSecret().FindAllStringSubmatch(value, -1) {
			secrets = append(secrets, match[1:]...)
		}
	}
	for _, value := range secrets {
		secrets = append(secrets, spellings(value)...)
	}
	secrets = slices.DeleteFunc(secrets, func(value string) bool { return value == "" })
	slices.Sort(secrets)
	return &scrubber{slices.Compact(secrets)}
}

// spellings lists the other ways in which a server writes a value back: as a
// KSQL literal, as its parser's errors show one, trimmed by Kafka's
// configuration code, and inside the JSON of Kafka Connect's errors.
func spellings(value string) []string {
	literal := strings.ReplaceAll(value, "'", "''")
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Neither a string nor a Builder can fail.
	return []string{
		literal,
		strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(literal),
		strings.TrimSpace(value),
		strings.TrimSuffix(strings.TrimPrefix(quoted.String(), `"`), "\"\n"),
	}
}

func (s *scrubber) scrub(text string) string {
	// Marking first keeps overlapping secrets, and the placeholder itself, whole.
	hidden := make([]bool, len(text))
	for _, value := range s.secrets {
		for from := 0; ; {
			offset := strings.Index(text[from:], value)
			if offset < 0 {
				break
			}
			start := from + offset
			from = start + len(value)
			if len(value) >= shortSecret || standsAlone(text, start, from) {
				for i := start; i < from; i++ {
					hidden[i] = true
				}
			}
		}
	}
	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(secret.Redacted)
		}
	}
	return out.String()
}

func standsAlone(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !inWord(before) && !inWord(after)
}
