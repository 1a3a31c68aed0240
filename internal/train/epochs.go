package train

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// What surrounds an epoch's number in the name of its file.
const epochPrefix, epochSuffix = ".epoch-", ".safetensors"

func (q Request) epochPath(epoch int) string {
	return q.beside(epochPrefix + strconv.Itoa(epoch) + epochSuffix)
}

// KeptEpochs returns, in order, the epochs that a run with KeepEpochs has left beside
// its output, and their files. The run need not have ended, and some may have been deleted.
func KeptEpochs(output string) (epochs []int, paths []string, err error) {
	q := Request{Output: output}
	folder, prefix := filepath.Split(q.beside(epochPrefix))
	entries, err := os.ReadDir(cmp.Or(folder, "."))
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		epoch, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(entry.Name(), prefix), epochSuffix))
		if err == nil && epoch > 0 && folder+entry.Name() == q.epochPath(epoch) {
			epochs = append(epochs, epoch)
		}
	}
	if epochs == nil {
		return nil, nil, fmt.Errorf("there is no %s or later epoch, as train --keep-epochs -o %s would leave", q.epochPath(1), output)
	}
	slices.Sort(epochs)
	for _, epoch := range epochs {
		paths = append(paths, q.epochPath(epoch))
	}
	return epochs, paths, nil
}
