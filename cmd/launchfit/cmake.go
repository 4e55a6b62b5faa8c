package main

import (
	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/internal/output/cmakemodule"
)

func newCMakeCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "cmake",
		Short: "Print a CMake module that generates the headers and checks the result",
		Long: "Print a CMake module with the functions launchfit_generate and launchfit_check. " +
			"Its comments explain them.",
		Example: "  launchfit cmake > cmake/Launchfit.cmake",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { c.printf("%s", cmakemodule.Text) },
	}
}
