// Package lazy puts work off until it is needed, so that it does not slow the start of every command.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern at its first call, and panics if that is wrong.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
