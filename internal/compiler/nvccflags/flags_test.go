package nvccflags

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestSpellings(t *testing.T) {
	for written, want := range map[string]string{
		"-Ia -I b -I=c --include-path=d,e -isystem f":        `-I a -I b -I c -I d -I e -isystem f`,
		`-DA -D B=1,C=2 --define-macro=D=1\,2 -DE="a,b" -UF`: `-D A -D B=1 -D C=2 -D D=1\,2 -D E="a\,b" -U F`,
		"-DTILE=1 -UTILE -DTILES=2 -Xcompiler -DTILE=3":      "-D TILES=2",
		"-O3 --std c++17 -lineinfo --use_fast_math -m64 -G": "-O=3 -std=c++17 -lineinfo --use_fast_math " +
			"-m=64 -G",
		"-c -o a.o -arch sm_80 -rdc=true -lcublas -L/lib -x cu -t0":   "",
		"-Xcompiler -fPIC,-Wall,-Wl,-rpath,/lib -Xptxas -O2,-dlcm=cg": "-Xcompiler=-fPIC -Xptxas=-O2 -Xptxas=-dlcm=cg",
		"--some-new-flag=1 -libdevice-directory=/a":                   "--some-new-flag=1 -libdevice-directory=/a",
	} {
		flags, err := Parse(strings.Fields(written), "")
		if err != nil {
			t.Errorf("%s: %v", written, err)
			continue
		}
		flags.DropMacro("TILE")
		if got := strings.Join(flags.Args(), " "); got != want {
			t.Errorf("%s gives %s, want %s", written, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for written, want := range map[string]string{
		"-E":                        "launchfit chooses",
		"--run":                     "launchfit chooses",
		"-optf|more":                "launchfit chooses",
		"-Xptxas|-arch=sm_80":       "launchfit chooses",
		"other.cu":                  "it is no flag",
		"":                          "it is no flag",
		"-I":                        "needs a value",
		"-Xptxas -v":                "an item of its own",
		"-O3 -G":                    "an item of its own",
		"-DA=1,2":                   `written \,`,
		"-Xcompiler|-wrapper,touch": "does not give -wrapper",
		"-Xcompiler=-fplugin=a.so":  "does not give -fplugin",
		"-Xcompiler=-Wp,-MD,a":      "does not give -Wp",
		"-Xcompiler=-o,a":           "does not give -o",
		"-Xcompiler=@more":          "to a shell",
	} {
		if _, err := Parse(strings.Split(written, "|"), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", written, err, want)
		}
	}
}

func TestSuffixes(t *testing.T) {
	flags := testenv.Must(Parse([]string{"-arch=sm_90a", "-gencode", "arch=compute_100f,code=sm_100f"}, ""))
	for cc, want := range map[devices.CC]byte{80: 0, 90: 'a', 100: 'f', 101: 0, 103: 'f', 120: 0} {
		if got := flags.Suffix(cc); got != want {
			t.Errorf("%s has the suffix %q, want %q", cc, got, want)
		}
	}
}
