package main

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"
	"os/exec"

	"github.com/kenyon/kenyon"
	"github.com/kenyon/kenyon/bench/internal/codes"
	"github.com/kenyon/kenyon/memory"
)

//go:embed peer.py
var peerScript string

// peer is what peer.py found: median seconds, and each query's best cosine.
type peer struct {
	CSR, CSC float64
	Best     []float64
}

// timeSciPy pipes the places and the queries to peer.py, and checks that it
// answers as the memory did.
func timeSciPy(python string, r route, queries []kenyon.Code, answers [][]memory.Place) peer {
	var out bytes.Buffer
	cmd := exec.CommandContext(context.Background(), python, "-c", peerScript)
	cmd.Stdout, cmd.Stderr = &out, os.Stderr
	pipe := codes.Must(cmd.StdinPipe())
	codes.Check(cmd.Start())
	w := bufio.NewWriterSize(pipe, 1<<20)
	send := func(values ...any) {
		for _, v := range values {
			codes.Check(binary.Write(w, binary.LittleEndian, v))
		}
	}
	send([]int32{int32(r.places), int32(len(queries)), int32(queries[0].Size), rounds, top})
	for _, c := range r.all {
		send(int32(len(c.Cells)), c.Cells, c.Values)
	}
	for _, c := range queries {
		send(int32(len(c.Cells)), c.Cells, c.Values)
	}
	codes.Check(w.Flush())
	codes.Check(cmd.Wait())
	var p peer
	codes.Check(json.Unmarshal(out.Bytes(), &p))
	for q, answer := range answers {
		if off := answer[0].Score - p.Best[q]; off*off > 1e-10 {
			log.Fatalf("query %d: the best cosine is %v, but SciPy's is %v", q, answer[0].Score, p.Best[q])
		}
	}
	return p
}
