// Costfit scores the cost model against the suite's recorded timings, and with -fit refits its
// constants first. It needs no GPU. Run it from the repository's root:
//
//	go run ./bench/costfit
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	refit := flag.Bool("fit", false, "fit the constants to the fitting kernels, and write "+constantsFile)
	verbose := flag.Bool("v", false, "show each kernel")
	flag.Parse()
	if err := run(*refit, *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "costfit:", err)
		os.Exit(1)
	}
}

func run(refit, verbose bool) error {
	if refit {
		s, err := loadSuite(fittingSuite)
		if err != nil {
			return err
		}
		return fit(s)
	}
	for _, dir := range []string{fittingSuite, heldOutSuite} {
		s, err := loadSuite(dir)
		if err != nil {
			return err
		}
		scores, err := s.score()
		if err != nil {
			return err
		}
		printScores(os.Stdout, s, scores, verbose)
	}
	return nil
}
