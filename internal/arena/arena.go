// Package arena makes short-lived strings without an allocation for each.
package arena

import "unsafe"

// Text is a buffer that strings are cut from. The zero value is ready to use.
type Text struct{ buf []byte }

// Spare returns an empty slice to append a string's bytes to, for [Text.Keep].
func (t *Text) Spare() []byte { return t.buf[len(t.buf):] }

// Keep returns b as a string, which is valid until [Text.Reset].
func (t *Text) Keep(b []byte) string {
	if len(b) > cap(t.buf)-len(t.buf) {
		t.buf = make([]byte, 0, max(2*cap(t.buf), len(b), 64))
	}
	start := len(t.buf)
	t.buf = append(t.buf, b...)
	return View(t.buf[start:])
}

// Reset reuses the buffer, which invalidates every string cut from it.
func (t *Text) Reset() { t.buf = t.buf[:0] }

// View returns b as a string without copying. b must not change while the
// string is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
