package table

import (
	"fmt"
	"strings"
	"testing"
)

var lengths = []Role{
	{Name: "bee", Also: "subject|animal", Else: "id", Needed: true},
	{Name: "length", Units: map[string]float64{"m": 1, "mm": 1e-3}, Needed: true},
}

// firstRow returns the first bee and its length in metres.
func firstRow(text, columns string) (string, error) {
	given, err := ParseColumns(columns, lengths...)
	if err != nil {
		return "", err
	}
	t, err := Schema{Roles: lengths, Columns: given}.Parse([]byte(text))
	if err != nil {
		return "", err
	}
	length, err := t.Rows[0].Number(t.At("length"))
	return fmt.Sprint(t.Rows[0].Cell(t.At("bee")), " ", length*t.Column("length").Scale), err
}

func TestRolesAreFoundUnderTheirHeadings(t *testing.T) {
	for _, c := range [][2]string{
		{"bee,length\nb 1,2"},
		{"My bees\n\nLength [mm];Subject (tag);\n2000;b 1;\n"},
		{"id,animal,length_error,length_mm\n7,b 1,9,2000"},
		{"ID,LengthMm,length (m/s)\nb 1,2000,9"},
		{"# the length of each bee\n# bee length [mm]\n\"b 1\" 2000\n# the end"},
		{"# bee length\nb 1,2"},
		{"bee,length\nb 1,2,,\nb 2,3,"},
		{"\"bee\" \"length\"\n\"4\" \"b 1\" 2\n\"9\" \"b 2\" 3"},
		{"bee,length\n1,b 1,2\n2,b 2,3"},
		{"tag,size (mm),length\nb 1,2000,9", "bee=Tag,length=size"},
		{"tag,size\nb 1,2000", "bee=name,bee=tag,length=size[mm]"},
		{"bee,id,length,length\nb 1,7,9,2", "length=4,bee=bee"},
		{"bee,length,length\nb 1,9,2", "length=3"},
		{"tag,size\nb 1,2", "bee=tag,length=2"},
	} {
		if got, err := firstRow(c[0], c[1]); got != "b 1 2" {
			t.Errorf("%q with %q: got %q, %v", c[0], c[1], got, err)
		}
	}
}

func TestATableInDoubtIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"bee,size\nb,2", "", `no heading is known to mean length: its first row has ["bee" "size"]; say which with --columns length=HEADING`},
		{"bee,length (ft)\nb,2", "", "no heading is known to mean length"},
		{"bee,animal,length\nb,c,2", "", `both "bee" (column 1) and "animal" (column 2) could be bee`},
		{"bee,length\nb,2,5\nc,3,5", "", "line 2 has 3 cells, and line 1 has 2"},
		{"bee,length,note\nb,2,\nc,3", "", "line 3 has 2 cells"},
		{"bee,length\n", "", "no rows follow"},
		{"bee,length\nb,2", "length=size", "--columns length=size names no column"},
		{"bee,length\nb,2", "length=length[kg]", "no unit of length"},
		{"bee,length\nb,2", "wasp=bee", "the roles are bee, length"},
	} {
		if _, err := firstRow(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q with %q: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
