// Package installtest tests launchfit as a user gets it: by go install from a git URL, or in a release's archive.
// Neither has all that the checkout has. A module leaves out links and nested modules, and an archive has only the
// files that .goreleaser.yaml lists.
package installtest
