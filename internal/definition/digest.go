package definition

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/property"
	"github.com/ksqldiff/ksqldiff/internal/ksqldb/setting"
	"github.com/ksqldiff/ksqldiff/internal/pool"
)

// All that is in this file is a stored format: users keep keys and fingerprints.
const (
	digestVersion = "v1"
	// QueryDigestLength is how many hex digits tell unnamed INSERT INTO queries apart.
	QueryDigestLength = 32
)

var kinds = [...]string{
	ast.CreateStream: "stream", ast.AlterStream: "stream", ast.DropStream: "stream",
	ast.CreateTable: "table", ast.AlterTable: "table", ast.DropTable: "table",
	ast.CreateType: "type", ast.DropType: "type",
	ast.CreateConnector: "connector", ast.DropConnector: "connector",
	ast.InsertInto: "insert",
}

// Identify returns the parts of the key of the object that a canonical statement is
// about. The kind is "" if there is none.
func Identify(statement *ast.Node) (kind, name, query string) {
	if int(statement.Kind) >= len(kinds) {
		return "", "", ""
	}
	kind, name = kinds[statement.Kind], statement.Text()
	if statement.Kind != ast.InsertInto {
		return kind, name, ""
	}
	if id := statement.PropertyText(property.QueryID); id != "" {
		return kind, strings.ToUpper(id), ""
	}
	sum := digest(statement.Query(), "", nil)
	return kind, name, hex.EncodeToString(sum[:QueryDigestLength/2])
}

// Fingerprint digests a definition: with HMAC if there is a secret.
func Fingerprint(statement *ast.Node, settings map[string]string, secret []byte) string {
	var wrapping string
	if wrap := setting.Wrapping(statement, settings); wrap != "" {
		wrapping = "\n" + property.WrapSingleValue + "=" + wrap
	}
	sum := digest(statement, wrapping, secret)
	var text [len(digestVersion) + 1 + 2*sha256.Size]byte
	hex.Encode(text[copy(text[:], digestVersion+":"):], sum[:])
	return string(text[:])
}

var buffers pool.Pool[[]byte]

// digest hashes the version, a line feed, the canonical text of n and a suffix.
func digest(n *ast.Node, suffix string, secret []byte) (sum [sha256.Size]byte) {
	size := int(n.Span.End - n.Span.Start)
	buffer := buffers.Get(size)
	text := append(slices.Grow((*buffer)[:0], size), digestVersion+"\n"...)
	*buffer = append(ast.Printer{}.Append(text, n), suffix...)
	if secret == nil {
		sum = sha256.Sum256(*buffer)
	} else {
		mac := hmac.New(sha256.New, secret)
		mac.Write(*buffer)
		copy(sum[:], mac.Sum(nil))
	}
	buffers.Put(buffer, max(cap(*buffer), size))
	return sum
}
