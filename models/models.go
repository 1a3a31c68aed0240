// Package models holds the weights that are built into Kenyon. Open them by
// name with kenyon.Open. The package serves that call alone, and is no part of
// the API that releases keep.
//
// Each is a file NAME-N.safetensors in this folder. A released file never
// changes: new weights get the next number.
package models

import "embed"

// Default names the model that is used when none is asked for.
const Default = "forager"

// Files holds the model files.
//
//go:embed *.safetensors
var Files embed.FS
