package imagefile

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/bep/imagemeta"

	"github.com/kenyon/kenyon/internal/format/chunk"
	"github.com/kenyon/kenyon/internal/format/jpegmend"
	"github.com/kenyon/kenyon/internal/sys/lazy"
)

// metadata is what a file says about its picture. The blocks are found here,
// since imagemeta overlooks those in PNG text, and any with a prefix.
type metadata struct {
	exif, xmp []byte
	stated    int // an orientation that is in neither
}

var exifPrefix = []byte("Exif\x00\x00")

func jpegMetadata(file []byte) metadata {
	const app1 = 0xe1
	return metadata{
		exif: jpegmend.Segment(file, app1, exifPrefix),
		xmp:  jpegmend.Segment(file, app1, []byte("http://ns.adobe.com/xap/1.0/\x00")),
	}
}

func pngMetadata(file []byte) (m metadata) {
	for name, body := range chunk.PNG(file) {
		if name == "eXIf" {
			m.exif = body
		}
		switch chunk.Keyword(name, body) {
		case "exif", "Raw profile type exif", "Raw profile type APP1":
			if m.exif == nil {
				m.exif = chunk.Text(name, body)
			}
		case "XML:com.adobe.xmp", "Raw profile type xmp":
			if m.xmp == nil {
				m.xmp = chunk.Text(name, body)
			}
		case "exif:Orientation":
			if m.stated == 0 {
				m.stated, _ = strconv.Atoi(string(chunk.Text(name, body))) // or none
			}
		}
	}
	m.exif = bytes.TrimPrefix(m.exif, exifPrefix)
	return m
}

func webpMetadata(file []byte) (m metadata) {
	for name, body := range chunk.WebP(file) {
		switch name {
		case "EXIF":
			m.exif = bytes.TrimPrefix(body, exifPrefix)
		case "XMP ":
			m.xmp = body
		}
	}
	return m
}

var xmpOrientation = lazy.Regexp(`tiff:Orientation\s*(?:=\s*["']|>)\s*([1-8])`)

// orientation returns how the picture is turned, as EXIF numbers it, or 0. Where
// EXIF and XMP disagree, viewers follow EXIF.
func (m metadata) orientation() int {
	switch value := exifTags(m.exif, "Orientation")["Orientation"].(type) {
	case uint16:
		return int(value)
	case uint32:
		return int(value)
	case int32:
		return int(value)
	case uint8:
		return int(value)
	}
	if m.stated == 0 && m.xmp != nil {
		if found := xmpOrientation().FindSubmatch(m.xmp); found != nil {
			return int(found[1][0] - '0')
		}
	}
	return m.stated
}

// exifTags returns the tags of the main picture whose names have a prefix. Like a
// viewer, it takes what it can from a damaged block.
func exifTags(block []byte, prefix string) map[string]any {
	if block == nil {
		return nil
	}
	tags := map[string]any{}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(block), ImageFormat: imagemeta.TIFF, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return strings.HasPrefix(tag.Tag, prefix) && tags[tag.Tag] == nil },
		HandleTag: func(tag imagemeta.TagInfo) error {
			tags[tag.Tag] = tag.Value
			return nil
		},
	})
	return tags
}

// Location returns the EXIF GPS position of an image file, in degrees north and
// east. A camera without a fix writes zeros or a void status, which is none.
func Location(file []byte) (latitude, longitude float64, ok bool) {
	k := kindOf(file)
	if k == nil || k.metadata == nil {
		return 0, 0, false
	}
	tags := exifTags(k.metadata(file).exif, "GPS")
	latitude, hasLatitude := tags["GPSLatitude"].(float64)
	longitude, hasLongitude := tags["GPSLongitude"].(float64)
	if tags["GPSLatitudeRef"] == "S" {
		latitude = -latitude
	}
	if tags["GPSLongitudeRef"] == "W" {
		longitude = -longitude
	}
	fixed := tags["GPSStatus"] != "V" && (latitude != 0 || longitude != 0)
	return latitude, longitude, hasLatitude && hasLongitude && fixed && math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180
}
