package sheet

import "testing"

func TestText(t *testing.T) {
	for s, want := range map[string]string{
		"": "", "a=b.jpg": "a=b.jpg", "é.png": "é.png", " ": " ",
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", "\t=a": "'\t=a",
	} {
		if got := Text(s); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}
