package main

// unsignedBytes is the part of the vector language that treats a vector as bytes from 0
// to 255. Sums and differences wrap. A nibble is half a byte. Only addDifferences
// exists for AVX-512.
type unsignedBytes interface {
	// entry returns the address that lies 8 times the byte at m into a table. It is called for the
	// offsets of m in turn, from 0, and keeps what it likes in two registers.
	entry(table reg, m mem, r []reg) mem
	// loadSixteen reads 16 bytes for pickBytes, which replaces each byte of picks by the one that it names, or 128 by 0.
	loadSixteen(v vec, m mem)
	pickBytes(v, sixteen, picks vec)

	and(v, a, b vec)
	addBytes(v, a, b vec)
	addBytesAt(v vec, m mem, t vec) // overwrites t
	subBytes(v, a, b vec)
	minBytes(v, a, b vec)
	minUnsignedWords(v, a, b vec)
	// addDifferences adds each |a − b| to one of the lanes of sum, and overwrites a.
	addDifferences(sum, a, b vec)

	// highNibbles sets each byte to a >> 4, and addHighNibbles adds that and overwrites a. They may leave
	// an error in the sum, which mendHighNibbles takes out, given the sum of every a. It overwrites t.
	highNibbles(sum, a vec)
	addHighNibbles(sum, a vec)
	mendHighNibbles(sum, all, lowBytesHighNibbles, t vec)
	// joinBytes makes words of a low and a high byte, from the first or the second half of every 16 bytes.
	joinBytes(v, low, high vec, half int)
	// storeLeastByte overwrites v and t.
	storeLeastByte(m mem, v, t vec)
}
