package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// BitString is 128 bits. The distance between two is the number of bits that differ.
type BitString = [16]byte

func halves(s *BitString) (low, high uint64) {
	return binary.LittleEndian.Uint64(s[:]), binary.LittleEndian.Uint64(s[8:])
}

// BitDistance returns how many bits of two strings differ.
func BitDistance(a, b *BitString) byte {
	aLow, aHigh := halves(a)
	bLow, bHigh := halves(b)
	return byte(bits.OnesCount64(aLow^bLow) + bits.OnesCount64(aHigh^bHigh))
}

// The assembly counts no bits. A string is cut into chunks of five, and the queries into tiles of 64.
// For each value of each chunk, a tile's table has an entry with that value's distance from all 64
// queries, in half a byte each. A string's distances from them are thus the sum of 26 entries.
// The table is as large as fits a core's nearest cache, so AVX-512 uses the routines of AVX2.
const (
	stringChunks = 26
	chunkBits    = 5
	tileQueries  = 64
	// maxOthers is how many strings the assembly takes at once, since a key has one byte for their number.
	maxOthers = 256

	everyByte = 0x0101010101010101
)

type (
	// chunks holds 4 times the value of each chunk, which is its entry's offset in words.
	chunks     [stringChunks]byte
	tableEntry [tileQueries / 16]uint64
	tileTable  [stringChunks][1 << chunkBits]tableEntry
)

// set cuts a string up. It does not matter which bits share a chunk.
func (c *chunks) set(s *BitString) {
	const five, three, two = 0x7c * everyByte, 0x1c * everyByte, 0x60 * everyByte
	low, high := halves(s)
	binary.LittleEndian.PutUint64(c[0:], low<<2&five)
	binary.LittleEndian.PutUint64(c[8:], high<<2&five)
	binary.LittleEndian.PutUint64(c[16:], low>>3&three|high&two)
	rest := byte(high >> 7 & everyByte * 0x0102040810204080 >> 56) // the top bit of each byte
	c[24], c[25] = rest<<2&0x7c, rest>>3&0x1c
}

// Nearest searches one set of bit strings, the queries, against many others in turn.
// The zero value is ready for SetQueries, and it allocates only to grow.
type Nearest struct {
	queries []BitString
	tables  []tileTable // The last query fills the last tile.
	others  *[maxOthers]chunks
	// lows has a byte for every two queries of a tile, with their least distance in any tile
	// from each of the others. Between searches every byte is 255.
	lows []tableEntry
}

// grow makes room for so many queries on any tier.
func (n *Nearest) grow(queries int) {
	if queries <= cap(n.queries) {
		return
	}
	tiles := (queries + tileQueries - 1) / tileQueries
	n.queries, n.tables = make([]BitString, queries, tiles*tileQueries), alignedWords[tileTable](tiles)
	n.others, n.lows = new([maxOthers]chunks), alignedWords[tableEntry](maxOthers)
	for i := range n.lows {
		n.lows[i] = tableEntry{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
	}
}

// alignedWords returns n arrays of zeros that start on a cache line.
func alignedWords[T tableEntry | tileTable](n int) []T {
	var one *T
	return unsafe.Slice((*T)(unsafe.Pointer(&Integers[byte](n * int(unsafe.Sizeof(*one)))[0])), n)
}

// SetQueries copies the queries, of which there is at least one.
func (n *Nearest) SetQueries(queries []BitString) {
	n.grow(len(queries))
	n.queries = n.queries[:len(queries)]
	copy(n.queries, queries)
	for first := 0; first < len(queries) && integerTier != plain; first += tileQueries {
		n.tables[first/tileQueries].fill(queries[first:])
	}
}

// fill makes the table of the first 64 queries.
func (t *tileTable) fill(queries []BitString) {
	var values [stringChunks][tileQueries]byte
	for i := range tileQueries {
		var c chunks
		c.set(&queries[min(i, len(queries)-1)])
		for chunk, value := range &c {
			values[chunk][i] = value >> 2
		}
	}
	const everyNibble = 0x11 * everyByte
	for chunk := range t {
		entries := &t[chunk]
		// planes has one bit of each query's value in each nibble. They lie in the order that gives the keys in theirs.
		var planes [chunkBits]tableEntry
		entries[0] = tableEntry{}
		for word, from := range [...]int{0, 16, 8, 24} {
			low, high := binary.LittleEndian.Uint64(values[chunk][from:]), binary.LittleEndian.Uint64(values[chunk][from+tileQueries/2:])
			for bit := range planes {
				planes[bit][word] = low>>bit&everyByte | high>>bit&everyByte<<4
				entries[0][word] += planes[bit][word]
			}
		}
		// Setting a bit of the value takes 1 from the distance of each query that has it, and adds 1 to the others'.
		for bit, p := range &planes {
			a, b, c, d := everyNibble-2*p[0], everyNibble-2*p[1], everyNibble-2*p[2], everyNibble-2*p[3]
			for value := range 1 << bit {
				from, to := &entries[value], &entries[value+1<<bit]
				to[0], to[1], to[2], to[3] = from[0]+a, from[1]+b, from[2]+c, from[3]+d
			}
		}
	}
}

// Find sets nearest[i] to the first of the others that is closest to query i, and
// distances[i] to how far that is. It sets least[j] to the distance from others[j]
// to the query closest to it. There is at least one other, and there are fewer than 2²³.
func (n *Nearest) Find(nearest []int32, distances, least []byte, others []BitString) {
	nearest, distances, least = nearest[:len(n.queries)], distances[:len(n.queries)], least[:len(others)]
	if integerTier != plain {
		n.findByTables(nearest, distances, least, others)
		return
	}
	for i := range distances {
		distances[i] = math.MaxUint8
	}
	for j := range others {
		least[j] = math.MaxUint8
		for i := range n.queries {
			d := BitDistance(&n.queries[i], &others[j])
			if least[j] = min(least[j], d); d < distances[i] {
				nearest[i], distances[i] = int32(j), d
			}
		}
	}
}

func (n *Nearest) findByTables(nearest []int32, distances, least []byte, others []BitString) {
	const indexBits = 23 // Until the end, nearest has the distance above them.
	for i := range nearest {
		nearest[i] = math.MaxInt32
	}
	var keys [tileQueries]uint16 // 256 times a query's least distance, plus the number of the string at that distance
	for first := 0; first < len(others); first += maxOthers {
		some := others[first:min(first+maxOthers, len(others))]
		for j := range some {
			n.others[j].set(&some[j])
		}
		for query := 0; query < len(nearest); query += tileQueries {
			nearestVector(&keys[0], &n.lows[0], &n.tables[query/tileQueries], &n.others[0], len(some))
			best := nearest[query:min(query+tileQueries, len(nearest))]
			for i, key := range keys[:len(best)] {
				best[i] = min(best[i], int32(key>>8)<<indexBits|int32(first)|int32(key&255))
			}
		}
		takeLeastVector(&least[first], &n.lows[0], len(some))
	}
	for i, best := range nearest {
		nearest[i], distances[i] = best&(1<<indexBits-1), byte(best>>indexBits)
	}
}
