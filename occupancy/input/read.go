// Package input reads kernels and launches from files, and says what a device makes of them.
//
// [Read] takes any mix of inputs and tells their kinds by content. [Program.On] applies the
// driver's choice of code for one device, and [Loaded.Check] judges a launch against that code.
package input

import (
	"errors"
	"io"
	"os"

	"github.com/launchfit/launchfit/internal/buildlog"
	"github.com/launchfit/launchfit/internal/textfile"
)

// Options adjust Read. The zero Options read everything.
type Options struct {
	// Stdin is what the path "-" reads. Nil stands for os.Stdin.
	Stdin io.Reader
}

// Read returns the device code that the files hold or describe.
func Read(paths []string, opts Options) (*Program, error) {
	if len(paths) == 0 {
		return nil, errors.New("no input was given")
	}
	p := &Program{}
	for _, path := range paths {
		if err := p.readPath(path, opts); err != nil {
			return nil, err
		}
	}
	p.settle()
	return p, nil
}

func (p *Program) readPath(path string, opts Options) error {
	if path == "-" {
		if opts.Stdin == nil {
			opts.Stdin = os.Stdin
		}
		return p.readLog("standard input", opts.Stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return textfile.FileError(path, err)
	}
	defer f.Close()
	return p.readLog(path, f)
}

func (p *Program) readLog(name string, r io.Reader) error {
	log, err := buildlog.Read(name, r, nil)
	if err != nil {
		return err
	}
	if log.NoFigures != nil {
		return log.NoFigures
	}
	p.modules = append(p.modules, log.Modules...)
	p.warnings = append(p.warnings, log.Warnings...)
	return nil
}
