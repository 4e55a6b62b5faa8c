package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/occupancy"
)

// A dimFlag is a flag for a block, a grid or a cluster. It reads "32,8" or "32x8".
type dimFlag occupancy.Dim3

func (d *dimFlag) Type() string   { return "X[,Y[,Z]]" }
func (d *dimFlag) String() string { return dimCell(occupancy.Dim3(*d)) }

func (d *dimFlag) Set(text string) error {
	parts := strings.Split(strings.ReplaceAll(strings.ToLower(text), "x", ","), ",")
	if len(parts) > 3 {
		return errors.New("there are only three axes")
	}
	*d = dimFlag{1, 1, 1}
	for axis, part := range parts {
		n, err := strconv.ParseUint(strings.TrimSpace(part), 10, 63)
		if err != nil {
			return errors.New("expected sizes such as 256 or 32,8")
		}
		d[axis] = int64(n)
	}
	return nil
}
