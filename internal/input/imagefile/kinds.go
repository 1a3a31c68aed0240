package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kenyon/kenyon/internal/format/chunk"
	"github.com/kenyon/kenyon/internal/format/npy"
	"github.com/kenyon/kenyon/internal/format/pnm"
	"github.com/kenyon/kenyon/internal/format/tga"
)

// HeadSize is how much of a file's start is needed to tell what it is.
const HeadSize = 512

// kind is an image format. One that cannot be opened is known only to be named.
type kind struct {
	name       string
	magic      []string // how its files start; ? is any byte
	extensions []string
	open       func(source) (stack, error)
	inPlace    bool // open needs only the source's reader
	metadata   func(file []byte) metadata
	// cut says that a file lacks its end, where the decoder's errors do not.
	cut func(file []byte) bool
	// densest is the most pixels that the format's compression can put in a
	// byte, or 0 if there is no bound. A header that claims more is cut short.
	densest int
}

const (
	netpbm = "PPM or PGM"
	numPy  = "NumPy array"
)

var kinds = []kind{
	{
		name: "JPEG", magic: []string{"\xff\xd8\xff"}, extensions: []string{".jpg", ".jpeg", ".jpe", ".jfif"},
		open: openJPEG, metadata: jpegMetadata, cut: cutJPEG, densest: 8 * 64,
	},
	{
		name: "PNG", magic: []string{chunk.PNGMagic}, extensions: []string{".png", ".apng"},
		open: openPNG, metadata: pngMetadata, cut: cutPNG, densest: 8 * 1032,
	},
	{name: "GIF", magic: []string{"GIF87a", "GIF89a"}, extensions: []string{".gif"}, open: openGIF},
	{name: "BMP", magic: []string{"BM????\x00\x00\x00\x00"}, extensions: []string{".bmp"}, open: openBMP},
	{
		name: "TIFF", magic: []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, extensions: []string{".tif", ".tiff", ".btf"},
		open: openTIFF, inPlace: true, metadata: func(file []byte) metadata { return metadata{exif: file} },
	},
	{
		name: "WebP", magic: []string{"RIFF????WEBP"}, extensions: []string{".webp"},
		open: openWebP, metadata: webpMetadata, cut: cutWebP,
	},
	{
		name: netpbm, magic: []string{"P1", "P2", "P3", "P4", "P5", "P6"}, extensions: []string{".pbm", ".ppm", ".pgm", ".pnm"},
		open: openNetpbm, inPlace: true, densest: 8,
	},
	{name: numPy, magic: []string{npy.Magic}, open: openArray, inPlace: true},
	{name: "AVIF", magic: []string{"????ftypavif", "????ftypavis"}, extensions: []string{".avif"}},
	{name: "HEIC", magic: []string{"????ftyphei", "????ftyphev", "????ftypmif1", "????ftypmsf1"}, extensions: []string{".heic", ".heif"}},
	{name: "JPEG XL", magic: []string{"\xff\x0a", "\x00\x00\x00\x0cJXL "}, extensions: []string{".jxl"}},
	{name: "JPEG 2000", magic: []string{"\x00\x00\x00\x0cjP  ", "\xff\x4f\xff\x51"}, extensions: []string{".jp2"}},
	{name: "OpenEXR", magic: []string{"\x76\x2f\x31\x01"}, extensions: []string{".exr"}},
}

// targa has no signature, so in a folder only its extension makes it an image.
var targa = kind{name: "TGA", extensions: []string{".tga"}, open: openTGA, densest: 64}

// rawExtensions are cameras' raw files. Most start as a TIFF does, but what a
// TIFF reader finds in them is a thumbnail at best.
var rawExtensions = []string{".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}

// unreadExtensions are other files that hold pictures, which are not read.
var unreadExtensions = strings.Fields(`.czi .dcm .dds .dicom .dm3 .dm4 .dpx .eps .fit .fits .fts .hdr .icns .ico .ims .j2k .lif
	.mrc .nd2 .nii .pam .pcx .pfm .psd .qoi .ras .rgb .sgi .svg .wbmp .xbm .xcf .xpm .zvi`)

// impostors are what turns up under an image's name, by how it starts in lower case.
var impostors = []struct{ magic, what string }{
	{"<!doctype html", "a web page (HTML)"},
	{"<html", "a web page (HTML)"},
	{"<head", "a web page (HTML)"},
	{"<svg", "an SVG drawing"},
	{"<?xml", "an XML or SVG document"},
	{"version https://git-lfs", "a Git LFS pointer (git lfs pull fetches the file itself)"},
	{"%pdf", "a PDF document"},
	{"????ftypcrx", rawFile},
	{"????ftyp", video},
	{"riff????avi", video},
	{"\x1ae\xdf\xa3", video}, // Matroska and WebM
	{"#rosbag", rosBag},
	{"\x89mcap", rosBag},
	{"bzh?1ay&sy", otherArchive},
	{"\xfd7zxz", otherArchive},
	{"(\xb5/\xfd", otherArchive}, // Zstandard
	{"7z\xbc\xaf", otherArchive},
	{"rar!", otherArchive},
}

const (
	video        = "a video (give it as a path of its own)"
	rosBag       = "a ROS bag (Python's kenyon.ros reads those)"
	rawFile      = "a camera's raw file (develop it to PNG or JPEG)"
	otherArchive = "an archive that is not zip, tar or tar.gz (unpack it first)"
)

// CheckName refuses a camera's raw file, which only its name gives away.
func CheckName(name string) error {
	if slices.Contains(rawExtensions, extensionOf(name)) {
		return fmt.Errorf("not an image but %s", rawFile)
	}
	return nil
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

func startsWith(data []byte, magic string) bool {
	if len(data) < len(magic) {
		return false
	}
	for i := range len(magic) {
		if magic[i] != '?' && magic[i] != data[i] {
			return false
		}
	}
	return true
}

func kindOf(head []byte) *kind {
	for i := range kinds {
		if slices.ContainsFunc(kinds[i].magic, func(m string) bool { return startsWith(head, m) }) {
			return &kinds[i]
		}
	}
	if _, _, ok := tga.Size(head); ok {
		return &targa
	}
	return nil
}

// Recognise says why a file that starts with head cannot be decoded, or
// returns nil if its format is a supported one.
func Recognise(head []byte) error {
	_, err := recognise(head)
	return err
}

func recognise(head []byte) (*kind, error) {
	switch k := kindOf(head); {
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case k != nil && k.open == nil:
		return nil, fmt.Errorf("%s images are not supported; convert it to JPEG or PNG", k.name)
	case k != nil:
		return k, nil
	}
	if what := impostor(head); what != "" {
		return nil, fmt.Errorf("not an image but %s", what)
	}
	return nil, errors.New("not an image in a supported format (JPEG, PNG, GIF, BMP, TIFF, WebP, Netpbm, TGA or NumPy)")
}

// IsVideo says whether a file starts as one of the usual videos does.
func IsVideo(head []byte) bool { return kindOf(head) == nil && impostor(head) == video }

func impostor(head []byte) string {
	text := bytes.Clone(bytes.TrimLeft(head[:min(len(head), HeadSize)], "\ufeff \t\r\n"))
	for i, c := range text { // bytes.ToLower would replace what is not UTF-8
		if 'A' <= c && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	for _, other := range impostors {
		if startsWith(text, other.magic) {
			return other.what
		}
	}
	return ""
}

// LooksLikeImage says whether a file in a folder is meant as an image: by its
// extension, so that a broken one is reported and not passed over, or else by
// the first bytes, which head is called for. Arrays are left to IsArray.
func LooksLikeImage(name string, head func() []byte) bool {
	extension := extensionOf(name)
	named := func(k kind) bool { return slices.Contains(k.extensions, extension) }
	if named(targa) || slices.ContainsFunc(kinds, named) {
		return true
	}
	if CheckName(name) != nil {
		return false
	}
	start := head()
	k := kindOf(start)
	if k != nil && k.name == netpbm { // Notes can start with "P2" too.
		_, err := pnm.NewReader(bytes.NewReader(start)).Header()
		return err == nil
	}
	return k != nil && k != &targa && k.name != numPy
}

// IsUnread says whether a name is that of a picture in a format that is not read.
func IsUnread(name string) bool {
	return CheckName(name) != nil || slices.Contains(unreadExtensions, extensionOf(name))
}

// IsArray says whether a file is a NumPy array with rows and columns enough for
// images, and whether it has a third axis as well, which few tables have.
func IsArray(head []byte) (array, likely bool) {
	const smallest = 8
	l, err := npy.ReadLayout(bytes.NewReader(head))
	sides := slices.DeleteFunc(slices.Clone(l.Shape), func(side int) bool { return side < smallest })
	array = err == nil && l.Fields == nil && len(sides) >= 2
	return array, array && len(l.Shape) > 2
}

// InPlace says whether OpenAt reads only the parts of a file that it needs.
func InPlace(head []byte) bool {
	k := kindOf(head)
	return k != nil && k.inPlace
}
