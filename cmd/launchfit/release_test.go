package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestCommandsAndFlagsOfTheFirstReleaseExist(t *testing.T) {
	for line := range strings.Lines(string(testenv.Read(t, testenv.Path(t, "testdata/release1/flags.txt")))) {
		names := strings.Fields(line)
		command, _, err := newRoot(&console{}).Find(names[:1])
		if err != nil {
			t.Fatal(err)
		}
		command.InitDefaultHelpFlag()
		for _, name := range names[1:] {
			long, isLong := strings.CutPrefix(name, "--")
			lostLong := isLong && command.Flag(long) == nil
			lostShort := !isLong && command.Flags().ShorthandLookup(name[1:]) == nil
			if lostLong || lostShort {
				t.Errorf("%s has lost %s", names[0], name)
			}
		}
	}
}

// kindsIn returns the Go type of every value in a JSON document, by its path of keys. Null has none.
func kindsIn(path string, value any) map[string]reflect.Type {
	kinds := map[string]reflect.Type{path: reflect.TypeOf(value)}
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			maps.Copy(kinds, kindsIn(path+"."+key, item))
		}
	case []any:
		for _, item := range value {
			for key, kind := range kindsIn(path+"[]", item) {
				if kinds[key] == nil {
					kinds[key] = kind
				}
			}
		}
	}
	return kinds
}

func TestJSONHasTheFieldsOfTheFirstRelease(t *testing.T) {
	t.Chdir(testenv.Path(t, "testdata/release1"))
	for line := range strings.Lines(string(testenv.Read(t, "json/commands.txt"))) {
		args := strings.Fields(line)
		var out, notes bytes.Buffer
		run(args, nil, &out, &notes)
		var released, now any
		if err := json.Unmarshal(testenv.Read(t, "json/"+args[0]+".json"), &released); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(out.Bytes(), &now); err != nil {
			t.Fatalf("%s: %v\n%s", args[0], err, &notes)
		}
		kindsNow := kindsIn("", now)
		for path, kind := range kindsIn("", released) {
			if kindNow, present := kindsNow[path]; !present || kind != nil && kindNow != kind {
				t.Errorf("%s: %s was %v, and is %v", args[0], path, kind, kindNow)
			}
		}
	}
}

func TestTableOfTheFirstReleasePassesItsCheck(t *testing.T) {
	t.Chdir(testenv.Path(t, "testdata/release1"))
	var out, notes bytes.Buffer
	status := run([]string{"check", "kernels.fatbin", "--picks", "generated/launch_config.toml"}, nil, &out, &notes)
	if status != 0 || strings.Count(out.String(), "7 launches: 0 failing, 0 unknown, 7 ok") != 3 {
		t.Errorf("exit status %d\n%s%s", status, &out, &notes)
	}
}
