package onnx

import (
	"encoding/binary"
	"math"
)

// message is a protocol buffer. Each method appends one field, by the number
// that onnx.proto gives it.
type message []byte

// The wire types.
const (
	varint    = 0
	delimited = 2
	fixed32   = 5
)

func (m message) key(field, wireType int) message {
	return binary.AppendUvarint(m, uint64(field<<3|wireType))
}

func (m message) number(field, n int) message {
	return binary.AppendUvarint(m.key(field, varint), uint64(n))
}

func (m message) numbers(field int, list []int) message {
	for _, n := range list {
		m = m.number(field, n)
	}
	return m
}

func (m message) float(field int, v float32) message {
	return binary.LittleEndian.AppendUint32(m.key(field, fixed32), math.Float32bits(v))
}

func (m message) bytes(field int, b []byte) message {
	return append(binary.AppendUvarint(m.key(field, delimited), uint64(len(b))), b...)
}

func (m message) text(field int, s string) message { return m.bytes(field, []byte(s)) }
