// Package sheet keeps text as text in spreadsheets.
package sheet

import "strings"

// Text returns s as the content of a CSV cell. If a spreadsheet would take it
// for a formula, it gets a leading apostrophe.
func Text(s string) string {
	if visible := strings.TrimLeft(s, " \t\r\n"); visible != "" && strings.ContainsAny(visible[:1], "=+-@") {
		return "'" + s
	}
	return s
}
