package eye

import (
	"bytes"
	"encoding/binary"
	"image"
)

var exifPrefix = []byte("Exif\x00\x00")

// jpegSegment returns the rest of the first segment before the pixels that has
// the given marker and prefix, or nil.
func jpegSegment(file []byte, marker byte, prefix []byte) []byte {
	const startOfScan = 0xda
	for rest := file[2:]; len(rest) >= 4; {
		if rest[0] != 0xff || rest[1] == 0xff || rest[1] == 0 || rest[1]&0xf8 == 0xd0 { // padding, strays and restarts
			rest = rest[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if rest[1] == startOfScan || end < 4 || end > len(rest) {
			break
		}
		if body, ok := bytes.CutPrefix(rest[4:end], prefix); ok && rest[1] == marker {
			return body
		}
		rest = rest[end:]
	}
	return nil
}

func jpegExif(file []byte) []byte {
	const app1 = 0xe1
	return jpegSegment(file, app1, exifPrefix)
}

func progressiveJPEG(file []byte) bool {
	const progressiveFrame = 0xc2
	return startsWith(file, "\xff\xd8") && jpegSegment(file, progressiveFrame, nil) != nil
}

func pngExif(file []byte) []byte {
	for rest := file[8:]; len(rest) >= 12; {
		size := int64(binary.BigEndian.Uint32(rest))
		if 12+size > int64(len(rest)) {
			break
		}
		if string(rest[4:8]) == "eXIf" {
			return bytes.TrimPrefix(rest[8:8+size], exifPrefix)
		}
		rest = rest[12+size:]
	}
	return nil
}

func webpExif(file []byte) []byte {
	for rest := file[12:]; len(rest) >= 8; {
		end := 8 + int64(binary.LittleEndian.Uint32(rest[4:]))
		if end > int64(len(rest)) {
			break
		}
		if string(rest[:4]) == "EXIF" {
			return bytes.TrimPrefix(rest[8:end], exifPrefix)
		}
		rest = rest[min(end+end%2, int64(len(rest))):]
	}
	return nil
}

// orientation reads that tag from the first directory of an EXIF block. Like a
// viewer, it takes a damaged block to mean upright, which is 1.
func orientation(exif []byte) int {
	const tag, entrySize = 0x0112, 12
	if len(exif) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(exif[4:]))
	if start+2 > int64(len(exif)) {
		return 1
	}
	entries := exif[start+2:]
	for n := order.Uint16(exif[start:]); n > 0 && len(entries) >= entrySize; n-- {
		if order.Uint16(entries) == tag {
			return int(order.Uint16(entries[8:]))
		}
		entries = entries[entrySize:]
	}
	return 1
}

// upright undoes an EXIF orientation.
func upright(img image.Image, orientation int) image.Image {
	if orientation < 2 || orientation > 8 {
		return img
	}
	b := img.Bounds()
	out := image.NewRGBA(image.Rect(0, 0, b.Dx(), b.Dy()))
	// The stored pixel (x, y) goes to start + x·across + y·down.
	start, across, down := 0, 4, out.Stride
	if orientation >= 5 {
		out.Rect, out.Stride = image.Rect(0, 0, b.Dy(), b.Dx()), 4*b.Dy()
		across, down = out.Stride, 4
	}
	switch orientation {
	case 2, 3, 7, 8:
		start, across = start+(b.Dx()-1)*across, -across
	}
	switch orientation {
	case 3, 4, 6, 7:
		start, down = start+(b.Dy()-1)*down, -down
	}
	row := make([]byte, 4*b.Dx())
	for y := range b.Dy() {
		readRGBA(row, img, b.Min.X, b.Min.Y+y)
		for x := range b.Dx() {
			*(*[4]byte)(out.Pix[start+x*across+y*down:]) = [4]byte(row[4*x:])
		}
	}
	return out
}
