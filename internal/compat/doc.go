// Package compat holds the tests that keep the promises of earlier releases: their exported Go
// names, and the meaning of the files that they wrote. Each release has a folder in testdata.
package compat
