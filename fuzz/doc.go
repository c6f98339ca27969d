// Package fuzz holds the laws that the library keeps for any input, as native
// fuzz targets. Plain go test runs each on its seeds, which makes it a short
// property test. See docs/testing.md.
package fuzz
