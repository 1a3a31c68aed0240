package jpegmend

import (
	"cmp"
	"math/bits"
)

const longestCode = 16 // bits

// joiner copies scans of the luma's detail bit for bit, less the restart markers
// and the padding before each. Only following the Huffman codes tells padding
// from data (ITU-T T.81, G.1.2).
type joiner struct {
	tables [4][]byte // each the count of codes of every length, then their symbols
	seen   []uint64  // for each block, the coefficients that are not zero so far

	in, out         []byte
	reading, unread byte // the byte that is being read, and how many bits it has left
	writing, filled byte
	damaged         bool
}

// define keeps the tables for detail, of those in a segment.
func (j *joiner) define(segment []byte) {
	for len(segment) > longestCode {
		end := 1 + longestCode
		for _, count := range segment[1:end] {
			end += int(count)
		}
		if end > len(segment) {
			return
		}
		if segment[0]>>4 == 1 {
			j.tables[segment[0]&3] = segment[1:end]
		}
		segment = segment[end:]
	}
}

// join copies one scan of the coefficients from first to last, which restarts
// every so many blocks, and returns what follows it.
func (j *joiner) join(data, table []byte, first, last, every int) (rest []byte, whole bool) {
	j.in, j.unread, j.damaged = data, 0, table == nil || last > 63
	every = cmp.Or(every, len(j.seen))
	ended := 0 // blocks to come that have nothing new
	for block := 0; block < len(j.seen) && !j.damaged; block++ {
		if block > 0 && block%every == 0 {
			j.restart()
			j.damaged = j.damaged || ended > 0
		}
		ended = j.block(&j.seen[block], table, first, last, ended)
	}
	for j.filled > 0 {
		j.write(1)
	}
	return j.in, !j.damaged
}

func (j *joiner) restart() {
	for len(j.in) > 2 && be.Uint16(j.in) == 0xffff { // fill
		j.in = j.in[1:]
	}
	if len(j.in) < 2 || j.in[0] != 0xff || j.in[1]&^7 != firstRestart {
		j.damaged = true
		return
	}
	j.in, j.unread = j.in[2:], 0
}

// block copies one block. A coefficient that was seen before has one more bit,
// wherever a run passes over it.
func (j *joiner) block(seen *uint64, table []byte, k, last, ended int) int {
	for ; ended == 0 && k <= last && !j.damaged; k++ {
		symbol := j.symbol(table)
		zeros, size := symbol>>4, symbol&15
		if size == 0 && zeros < 15 {
			ended = 1<<zeros + j.copy(zeros)
			break
		}
		j.copy(size)
		for ; k <= last && (zeros > 0 || *seen>>k&1 == 1); k++ {
			if *seen>>k&1 == 1 {
				j.copy(1)
			} else {
				zeros--
			}
		}
		if size > 0 {
			*seen |= 1 << k
		}
	}
	if ended == 0 {
		return 0
	}
	j.copy(bits.OnesCount64(*seen << (63 - last) >> (63 - last) >> k))
	return ended - 1
}

func (j *joiner) symbol(table []byte) int {
	code, symbols := 0, table[longestCode:] // counted from the first code of the length so far
	for _, count := range table[:longestCode] {
		if code = 2*code + j.copy(1); code < int(count) {
			return int(symbols[code])
		}
		code, symbols = code-int(count), symbols[count:]
	}
	j.damaged = true
	return 0
}

// copy passes n bits on, and returns them. In coded data a zero follows each 0xff.
func (j *joiner) copy(n int) (value int) {
	for range n {
		if j.unread == 0 {
			switch {
			case len(j.in) > 0 && j.in[0] != 0xff:
				j.reading, j.in = j.in[0], j.in[1:]
			case len(j.in) > 1 && j.in[1] == 0:
				j.reading, j.in = 0xff, j.in[2:]
			default:
				j.damaged = true
			}
			j.unread = 8
		}
		j.unread--
		bit := j.reading >> j.unread & 1
		j.write(bit)
		value = 2*value + int(bit)
	}
	return value
}

func (j *joiner) write(bit byte) {
	j.writing, j.filled = j.writing<<1|bit, (j.filled+1)%8
	if j.filled > 0 {
		return
	}
	if j.out = append(j.out, j.writing); j.writing == 0xff {
		j.out = append(j.out, 0)
	}
}
