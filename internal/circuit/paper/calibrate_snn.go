package paper

import (
	"context"
	"errors"

	"github.com/kenyon/kenyon/internal/circuit"
)

func (w *weights) fitKenyonCells(context.Context, *circuit.Sample, int) error {
	return errors.New("paper-snn cannot be centred; use --centre 0")
}
