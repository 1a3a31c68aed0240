package main

import (
	"fmt"
	"math"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/world"
)

// otherWorlds teaches a route in each of several generated worlds. A slow robot follows it, 10 cm to
// one side, and after a metre is carried into the next world, which it has never seen.
func otherWorlds(encoder *kenyon.Encoder) {
	const firstSeed, worlds, atHome, away = 100, 16, 20, 45 // the last two are frames
	camera := world.Camera{Altitude: 0.2}
	var right, wrong int
	for seed := uint64(firstSeed); seed < firstSeed+worlds; seed++ {
		home, routes, _ := world.Generate(seed, 1)
		elsewhere, _, _ := world.Generate(seed+1, 1)
		pass := must(encoder.NewPass(nil, kenyon.PassOptions{FOV: 360}))
		for _, p := range routes[0].Poses(0) {
			must(0, pass.Add(must(home.Render(p, camera))))
		}
		pilot := must(encoder.NewPilot(must(new(kenyon.Route).With(pass))))
		for i, p := range must(routes[0].PosesEvery(0.05, 0.1))[:atHome+away] {
			in, count := home, &right
			if i >= atHome {
				in, count = elsewhere, &wrong
			}
			if must(pilot.SteerAt(must(in.Render(p, camera)), kenyon.PlanarPose(p.X, p.Y, p.Heading*math.Pi/180))).Known {
				*count++
			}
		}
	}
	fmt.Printf("In generated worlds, %d of %d frames are known beside the route, and %d of %d in another world.\n", right, worlds*atHome, wrong, worlds*away)
}
