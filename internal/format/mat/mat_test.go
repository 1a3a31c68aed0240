package mat

import (
	"bytes"
	"testing"
)

// Octave cuts a text short unless each character is one unit of its encoding.
func TestTextHasOneUnitForEachCharacter(t *testing.T) {
	for text, want := range map[string]string{
		"ab":    "\x10\x00\x00\x00\x02\x00\x00\x00ab\x00\x00\x00\x00\x00\x00",
		"é花":    "\x11\x00\x00\x00\x04\x00\x00\x00\xe9\x00\xb1\x82\x00\x00\x00\x00",
		"a\xff": "\x11\x00\x00\x00\x04\x00\x00\x00a\x00\xfd\xff\x00\x00\x00\x00",
		"🐝é":    "\x12\x00\x00\x00\x08\x00\x00\x00\x1d\xf4\x01\x00\xe9\x00\x00\x00",
	} {
		const columnsAt = 36
		if got := AppendText(nil, "", text); !bytes.HasSuffix(got, []byte(want)) || le.Uint32(got[columnsAt:]) != 2 {
			t.Errorf("%q: got %x", text, got)
		}
	}
}
