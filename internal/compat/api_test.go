package compat

import (
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

const module = "github.com/launchfit/launchfit/"

var storeAPI = flag.String("store-api", "", "write today's exported names into `DIR`, for a new release")

// publicPackages returns the packages that other modules can import, by the name of their file of API data.
func publicPackages(t *testing.T) map[string]*types.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the module does not compile: ", err)
	}
	public := map[string]*types.Package{}
	for _, p := range loaded {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") {
			public[strings.ReplaceAll(strings.TrimPrefix(p.PkgPath, module), "/", "-")+".api"] = p.Types
		}
	}
	return public
}

func TestExportedNamesOfEveryReleaseStillWork(t *testing.T) {
	current := publicPackages(t)
	if *storeAPI != "" {
		for name, p := range current {
			var data bytes.Buffer
			if err := gcexportdata.Write(&data, nil, p); err != nil {
				t.Fatal(err)
			}
			testenv.Write(t, testenv.Path(t, *storeAPI), name, data.Bytes())
		}
	}
	stored := testenv.Must(filepath.Glob(testenv.Path(t, "testdata/release*/api/*.api")))
	if len(stored) == 0 {
		t.Fatal("no release has API data")
	}
	for _, path := range stored {
		now := current[filepath.Base(path)]
		if now == nil {
			t.Errorf("%s: the package is gone", path)
			continue
		}
		data := bytes.NewReader(testenv.Read(t, path))
		released := testenv.Must(gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, now.Path()))
		for _, change := range apidiff.Changes(released, now).Changes {
			if !change.Compatible {
				t.Errorf("%s: %s", path, change.Message)
			}
		}
	}
}
