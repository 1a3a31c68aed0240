package main

// #include "kenyon.h"
import "C"

import (
	"context"
	"unsafe"

	"github.com/kenyon/kenyon"
)

// stepper is a kenyon_stepper.
type stepper struct {
	*kenyon.Stepper
	options kenyon.Options
}

//export goStepperNew
func goStepperNew(handle C.uintptr_t, out *C.uintptr_t) *C.kenyon_error {
	return with(handle, func(m *model) error {
		s, err := m.NewStepper()
		return giveHandle(out, &serial[stepper]{value: stepper{s, m.Options()}}, err)
	})
}

//export goStepperShow
func goStepperShow(handle C.uintptr_t, in *C.kenyon_image) *C.kenyon_error {
	return inTurn(handle, func(s stepper) error {
		if in.format != C.KENYON_PLANES && in.format != C.KENYON_SPIKES {
			img, err := imageOf(in)
			if err != nil {
				return err
			}
			return s.Show(img)
		}
		green, blue, err := planesOf(in, s.options)
		switch {
		case err != nil:
			return err
		case in.format == C.KENYON_SPIKES:
			return s.ShowSpikes(green, blue)
		}
		return s.ShowPlanes(green, blue)
	})
}

//export goStepperStep
func goStepperStep(handle C.uintptr_t, fired *C.int32_t, count *C.size_t) *C.kenyon_error {
	return inTurn(handle, func(s stepper) error {
		cells := s.Step()
		*count = C.size_t(copy(unsafe.Slice((*int32)(fired), len(cells)), cells))
		return nil
	})
}

//export goStepperEncode
func goStepperEncode(handle C.uintptr_t, in *C.kenyon_image, out *C.uintptr_t) *C.kenyon_error {
	return inTurn(handle, func(s stepper) error {
		img, err := imageOf(in)
		if err != nil {
			return err
		}
		c, err := s.Encode(context.Background(), img)
		if err == nil {
			*out = giveCodes([]kenyon.Code{c})
		}
		return err
	})
}

//export goStepperInspect
func goStepperInspect(handle C.uintptr_t, out *C.uintptr_t) *C.kenyon_error {
	return inTurn(handle, func(s stepper) error {
		*out = giveInspection(&kenyon.Inspection{Stages: s.Stages(), Costs: s.Costs()})
		return nil
	})
}

//export goStepperReset
func goStepperReset(handle C.uintptr_t) *C.kenyon_error {
	return inTurn(handle, func(s stepper) error {
		s.Reset()
		return nil
	})
}
