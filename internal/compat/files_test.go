package compat

import (
	"bytes"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

// A project is the first release's files, opened by today's code.
type project struct {
	config       *tuner.Config
	program      *input.Program
	devices      []devices.Device
	measurements []tuner.Measurement
}

func fixture(t *testing.T, name string) string { return testenv.Path(t, "testdata/release1/"+name) }

func open(t *testing.T) project {
	config := testenv.Must(tuner.ReadConfig(fixture(t, "launchfit.toml")))
	return project{
		config:       config,
		program:      testenv.Must(input.Read([]string{fixture(t, "kernels.fatbin")}, input.Options{})),
		devices:      testenv.Must(config.Devices(devices.Resolve)),
		measurements: testenv.Must(tuner.ReadMeasurements(fixture(t, tuner.MeasurementsName))),
	}
}

func (p project) tune() *tuner.Result {
	return testenv.Must(tuner.Tune(p.program, p.devices, tuner.Options{Config: p.config, Measurements: p.measurements}))
}

func TestDeviceFileMeansTheSame(t *testing.T) {
	board := open(t).devices[1]
	if board.CC != 87 || board.SMs != 6 || board.Bandwidth != 204.8 || board.L2 != 4<<20 {
		t.Errorf("%+v", board)
	}
	if got, want := board.TOML(), testenv.Read(t, fixture(t, "board.toml")); got != string(want) {
		t.Errorf("it is written back as\n%s", got)
	}
}

func TestMeasurementsOpenWhole(t *testing.T) {
	got := tuner.FormatMeasurements(open(t).measurements)
	if !bytes.Equal(got, testenv.Read(t, fixture(t, tuner.MeasurementsName))) {
		t.Errorf("they are written back as\n%s", got)
	}
}

// A measurement holds hashes of the code and of the rule, so this also shows that every key of the
// config is read as it was.
func TestMeasurementsAreNotStale(t *testing.T) {
	p := open(t)
	winners := map[string]occupancy.Dim3{}
	for _, m := range p.measurements {
		winners[m.Rule] = m.Winner
	}
	result := p.tune()
	for _, pick := range result.Picks {
		if pick.Device.CC == 90 && pick.Basis == tuner.Measured && pick.Block == winners[pick.Name] {
			delete(winners, pick.Name)
		}
	}
	if len(winners) > 0 || len(result.Failures) > 0 {
		t.Errorf("not picked: %v; failures: %v; warnings: %q", winners, result.Failures, result.Warnings)
	}
}

// The model's picks may change, so only those that were measured must be equal.
func TestTableHasTheSameKeysAndMeasuredValues(t *testing.T) {
	var released, now map[string]any
	testenv.Must(toml.DecodeFile(fixture(t, "generated/"+render.TableName), &released))
	testenv.Must(toml.Decode(string(testenv.Must(render.TOML(open(t).tune()))), &now))
	for _, arch := range []string{"sm_53", "sm_87", "sm_90"} {
		for name, row := range released[arch].(map[string]any) {
			rowNow, _ := now[arch].(map[string]any)[name].(map[string]any)
			isMeasured := row.(map[string]any)["basis"] == "measured"
			for key, value := range row.(map[string]any) {
				if rowNow[key] == nil || isMeasured && !reflect.DeepEqual(rowNow[key], value) {
					t.Errorf("%s.%s.%s was %v, and is %v", arch, name, key, value, rowNow[key])
				}
			}
		}
	}
}

func TestProgramWorksWithTheReleasedHeadersAndWithTodays(t *testing.T) {
	p, today := open(t), t.TempDir()
	for name, text := range testenv.Must(render.Headers(p.tune(), p.config.Namespace)) {
		testenv.Write(t, today, name, text)
	}
	for name, headers := range map[string]string{"released": fixture(t, "generated"), "today": today} {
		source := fixture(t, "program.cu")
		t.Run(name+"/g++", func(t *testing.T) {
			dir := t.TempDir()
			testenv.Run(t, dir, "g++", "-std=c++11", "-Wall", "-Wextra", "-Werror",
				"-I", headers, "-x", "c++", source, "-o", "program")
			if out := testenv.Run(t, dir, filepath.Join(dir, "program")); !strings.Contains(out, "passed") {
				t.Error(out)
			}
		})
		t.Run(name+"/nvcc", func(t *testing.T) {
			testenv.Nvcc(t, t.TempDir(), "-Werror=all-warnings", "-arch=sm_87", "-I", headers, "-c", source)
		})
	}
}
