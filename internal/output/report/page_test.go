package report_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

func TestTheFilterWorksInABrowserWithTwoThousandKernels(t *testing.T) {
	var kernels []occupancy.Kernel
	for i := range 2000 {
		for _, cc := range []devices.CC{53, 86} {
			kernels = append(kernels, occupancy.Kernel{
				Symbol:    fmt.Sprintf("k%04d", i),
				Target:    devices.Target{CC: cc},
				Registers: occupancy.Exactly(16 + i%200),
			})
		}
	}
	kernels[0].Symbol = `"><script>document.title='broken';throw 1</script>`
	kernels[1].Symbol = kernels[0].Symbol
	c := testenv.Must(tuner.Compare(input.NewProgram(kernels),
		[]devices.Device{testenv.Must(devices.Lookup("nano")), testenv.Must(devices.Lookup("3090"))},
		tuner.Options{Config: testenv.Must(tuner.ParseConfig("c.toml", "[kernel.k0199]\nblock = [1024]"))}))
	page := string(testenv.Must(report.Comparison(c)))
	charts := strings.Count(page, `role="img"`)
	if charts != 6000 || len(page) > 5<<20 || strings.Contains(page, "http") {
		t.Errorf("the page has %d bytes and %d charts, or is not self-contained", len(page), charts)
	}

	const user = `<script>
		const visible = () => [...document.querySelectorAll("tbody tr, details")].filter((e) => e.offsetParent).length;
		const seen = [document.title, visible()];
		filter.value = "K01 9"; filter.dispatchEvent(new Event("input")); seen.push(visible());
		failing.click(); seen.push(visible());
		document.body.textContent = "seen: " + seen;
	</script>`
	dir := t.TempDir()
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + dir, "--dump-dom", "file://" + testenv.Write(t, dir, "page.html", page+user),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	got := regexp.MustCompile(`seen: [^<]*`).FindString(testenv.Run(t, dir, "chromium", args...))
	if got != "seen: Launch configurations,4000,38,2" {
		t.Errorf("got %q", got)
	}
}
