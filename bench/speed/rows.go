//go:build unix

package main

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"time"

	"github.com/kenyon/kenyon"
)

// encoding times the whole command on a folder of PNG files at the models' own size.
func encoding(model string, images int, peers []string, env ...string) func(*bench) (figures, error) {
	return func(b *bench) (figures, error) {
		folder, err := b.crops(images, 75)
		if err != nil {
			return figures{}, err
		}
		u, err := b.median(3, env, "encode", "--model", model, "-o", b.path("codes.npy"), folder)
		if err != nil {
			return figures{}, err
		}
		return b.against(u, images, peers...)
	}
}

// training times one epoch of the paper's recipe, loading and augmentation included.
func training(arch string, images int, peer string) func(*bench) (figures, error) {
	return func(b *bench) (figures, error) {
		folder, err := b.crops(images, 64)
		if err != nil {
			return figures{}, err
		}
		u, err := b.median(1, nil, "train", "--arch", arch, "--recipe", "paper", "--epochs", "1", "-o", b.path(arch+".safetensors"), folder)
		if err != nil {
			return figures{}, err
		}
		return b.against(u, images, peer)
	}
}

// startUp times the command on one image, from its start to its end.
func startUp(model string) func(*bench) (figures, error) {
	return func(b *bench) (figures, error) {
		folder, err := b.crops(1, 75)
		if err != nil {
			return figures{}, err
		}
		u, err := b.median(21, nil, "encode", "--model", model, folder)
		return u.figures(1), err
	}
}

// photographs encodes the photographs as they are.
func photographs(model string) func(*bench) (figures, error) {
	return func(b *bench) (figures, error) {
		u, err := b.median(1, nil, "encode", "--model", model, "-o", b.path("codes.npy"), b.photographs)
		return u.figures(b.count), err
	}
}

// loneImage compares the library's Encode, called image after image, with its EncodeBatch.
func loneImage(name string) func(*bench) (figures, error) {
	return func(b *bench) (figures, error) {
		model, err := kenyon.Open(name)
		if err != nil {
			return figures{}, err
		}
		encoder, err := model.NewEncoder(kenyon.Options{})
		if err != nil {
			return figures{}, err
		}
		images := make([]image.Image, 100)
		folder, err := b.crops(len(images), 75)
		for i := 0; i < len(images) && err == nil; i++ {
			images[i], err = kenyon.ReadImage(filepath.Join(folder, cropName(i)))
		}
		var alone, together []time.Duration
		for round := 0; round < 7 && err == nil; round++ {
			began := time.Now()
			_, err = encoder.EncodeBatch(context.Background(), images)
			together, began = append(together, time.Since(began)), time.Now()
			for i := 0; i < len(images) && err == nil; i++ {
				_, err = encoder.Encode(context.Background(), images[i])
			}
			alone = append(alone, time.Since(began))
		}
		if err != nil {
			return figures{}, err
		}
		one, batch := each(middle(alone), len(images)), each(middle(together), len(images))
		return figures{time: ms(one), against: ms(batch) + " in a batch", ratio: fmt.Sprintf("%.2f× as long", one/batch)}, nil
	}
}

func middle(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

// each returns the milliseconds for one of so many images.
func each(total time.Duration, images int) float64 { return 1000 * total.Seconds() / float64(images) }

func ms(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f ms", v)
	}
	return fmt.Sprintf("%.3g ms", v)
}
