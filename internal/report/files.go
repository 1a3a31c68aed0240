package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/kenyon/kenyon/internal/sys/atomicfile"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

var word = lazy.Regexp(`[a-z0-9]+`)

// SaveFigures writes each figure into a folder as SVG and PDF, and its data as
// CSV. The files are named by the command, the figure's place in the page, and
// its title, so that several commands can share a folder.
func (p Page) SaveFigures(folder string) error {
	const mostWords, longestName = 8, 100
	n := 0
	for _, section := range p.Sections {
		for _, f := range section.Figures {
			n++
			name := fmt.Sprintf("%s-%02d-%s", p.Command, n, strings.Join(word().FindAllString(strings.ToLower(f.Title), mostWords), "-"))
			for extension, write := range map[string]func(io.Writer) error{".svg": f.Drawing.WriteSVG, ".pdf": f.Drawing.WritePDF, ".csv": f.Drawing.WriteCSV} {
				if err := atomicfile.Write(filepath.Join(folder, name[:min(len(name), longestName)]+extension), write); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
