package main

import (
	"fmt"
	"math"
)

// How the odometry of the second pass errs on each step.
const (
	overstatement = 1.03
	veer          = 0.4 * math.Pi / 180 // to the left
)

// pose is in a robot's axes: x runs along the lane, y is to its left, and yaw is
// in radians to the left.
type pose struct{ x, y, yaw float64 }

// truePoses returns where each frame of a pass was taken.
func truePoses(p pass) []pose {
	poses := make([]pose, framesPerPass)
	for i := range poses {
		z := float64(i+1) * stride
		x, heading := p.viewpoint(z)
		poses[i] = pose{z, -x, -heading}
	}
	return poses
}

// odometry returns the poses that a robot with drifting odometry would reckon,
// if it knew where it started.
func odometry(poses []pose) []pose {
	reckoned := make([]pose, len(poses))
	reckoned[0] = poses[0]
	for i := 1; i < len(poses); i++ {
		from, to, last := poses[i-1], poses[i], reckoned[i-1]
		length := overstatement * math.Hypot(to.x-from.x, to.y-from.y)
		sin, cos := math.Sincos(last.yaw + math.Atan2(to.y-from.y, to.x-from.x) - from.yaw)
		reckoned[i] = pose{last.x + length*cos, last.y + length*sin, last.yaw + to.yaw - from.yaw + veer}
	}
	return reckoned
}

func poseTable(poses []pose) []byte {
	table := []byte("name,x,y,yaw\n")
	for i, p := range poses {
		table = fmt.Appendf(table, "%02d.jpg,%.2f,%.2f,%.3f\n", i+1, p.x, p.y, p.yaw)
	}
	return table
}
