// Route prints the figures of docs/reference/routes.md that kenyon navigate does not: the time of a
// step, or with -data how well real recordings are followed.
//
//	go run ./bench/route [-model scout] [-data ../shared/data]
package main

import (
	"context"
	"flag"
	"fmt"
	"image"
	"log"
	"path/filepath"
	"slices"
	"time"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/models"
	"github.com/kenyon/kenyon/world"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	name := flag.String("model", models.DefaultForPlaces, "a built-in model, or a model file")
	data := flag.String("data", "", "follow the recordings in this `folder`, which has sussex, stromovka, campus and so on, and time nothing")
	long := flag.Int("long", 10_000, "the views of the long route")
	flag.Parse()
	model := must(kenyon.Open(*name))
	encoder := must(model.NewEncoder(kenyon.Options{Threads: 1}))
	if *data != "" {
		sussex(encoder, filepath.Join(*data, "sussex"))
		halfTaught(encoder, *data)
		stromovka(encoder, filepath.Join(*data, "stromovka"))
		otherWorlds(encoder)
		return
	}
	w, routes, _ := world.Generate(0, 1)
	way := routes[0]
	for _, p := range slices.Backward(routes[1].Points) { // on from the nest
		way.Points = append(way.Points, p)
	}
	render := func(p world.Pose) image.Image { return must(w.Render(p, world.Camera{})) }
	var frames []image.Image
	for _, p := range way.Poses(0.02)[:100] {
		frames = append(frames, render(p))
	}
	poses := way.Poses(0)[:100]
	for i := range *long - len(poses) { // The rest of the long route combs the world.
		poses = append(poses, world.Pose{Point: world.Point{X: 0.1 * float64(i%100), Y: 0.1 * float64(i/100)}})
	}
	peers := []*kenyon.Encoder{
		must(model.NewEncoder(kenyon.Options{Width: 360, Height: 75, Wrap: true, Threads: 1})),
		must(model.NewEncoder(kenyon.Options{Width: 192, Height: 40, Wrap: true, Threads: 1})),
		encoder,
	}
	fmt.Println("| Views | A step, ms | Against encoding at 360×75 | At the route's 192×40 | At the model's own size |\n|--:|--:|--:|--:|--:|")
	for _, n := range []int{100, *long} {
		pass := must(encoder.NewPass(nil, kenyon.PassOptions{FOV: 360}))
		for _, p := range poses[:n] {
			must(0, pass.Add(render(p)))
		}
		pilot := must(encoder.NewPilot(must(new(kenyon.Route).With(pass))))
		step := median(frames, func(frame image.Image) { must(pilot.Steer(frame)) })
		fmt.Printf("| %d | %.2f |", n, 1000*step)
		for _, peer := range peers {
			fmt.Printf(" %.2f× |", step/median(frames, func(frame image.Image) { must(peer.Encode(context.Background(), frame)) }))
		}
		fmt.Println()
	}
}

// median returns the median seconds that a frame takes.
func median(frames []image.Image, do func(image.Image)) float64 {
	var seconds []float64
	for _, frame := range frames {
		start := time.Now()
		do(frame)
		seconds = append(seconds, time.Since(start).Seconds())
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2]
}
