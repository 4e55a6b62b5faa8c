package compilers

import (
	"flag"
	"strings"
)

var checksGaps = flag.Bool("gaps", false, "also compare the kernels that are listed in gaps")

// gaps lists the kernels of launches.cu whose launches are not read as they should be in some builds.
var gaps = map[string]string{
	"loose::thread_writes":     "a store is trusted although another thread has the address",
	"loose::after_longjmp":     "setjmp is taken to return once",
	"exact::first_pointed_to":  "two tests of one condition are crossed",
	"exact::second_pointed_to": "two tests of one condition are crossed",
	"loose::tested_twice":      "two tests of one condition are crossed",
	"exact::switched":          "the cases of a jump table are not told apart",
	"exact::outer_of_nested":   "a launch within a kernel's arguments hides the outer one",
	"exact::left":              "the kernel is lost where stubs are merged",
	"exact::right":             "the kernel is lost where stubs are merged",
	"loose::small":             "the kernel is lost where stubs are merged",
	"loose::large":             "the kernel is lost where stubs are merged",
	"loose::reduction":         "the kernel is lost where stubs are merged",
	"":                         "merged stubs and nested launches give items without a kernel",
	"exact::on_cold_path":      "values are not followed into a function's cold part",
	"exact::in_handler":        "the frame is not known in a catch handler",
	"exact::powers_of_two":     "a choice that is computed from a bit is not split",
	"exact::independent":       "a choice that is computed from a bit is not split",
	"exact::growing_frame":     "the frame is not known after alloca",
}

func isGap(kernel string) bool {
	template, _, _ := strings.Cut(kernel, "<")
	return !*checksGaps && gaps[template] != ""
}
