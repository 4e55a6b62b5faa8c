package launchlist

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/occupancy"
)

func TestSpellingsOfOneList(t *testing.T) {
	want := occupancy.Launch{Block: occupancy.Dim3{1024, 1, 1}, Grid: occupancy.Dim3{1, 1, 1}, DynamicSmem: 65536,
		SmemOptIn: true}
	for _, text := range []string{
		"kernel,block_x,dynamic_smem,smem_opt_in\n\"k<a, b>\",1024,65536,1\n",
		"\uFEFFsep=;\r\nLaunches of March\r\n\r\nKernel;Block X;Dynamic Smem;SMEM-OPT-IN;note\r\n;;;;\r\n" +
			"k<a, b>;1.024;65536,0;TRUE;\"two\r\nlines\"\r\n",
		"smem_opt_in\tkernel\tblock_y\tblock_x\tdynamic_smem\nyes\tk<a, b>\t\t1024.0\t65,536\n",
		"kernel, block_x, dynamic_smem, smem_opt_in, note\n# a comment\n" +
			" \"k<a, b>\", 1024 , 65 536, 1, a 5\" screen\nkernel, block_x, dynamic_smem, smem_opt_in, note",
		"```\nNo.,kernel,block_x,dynamic_smem,smem_opt_in,static_smem,blocks_per_sm\n" +
			"#1,\"k<a, b>\" ,1024,65536,\"1\" \n```\n",
		"| kernel | block_x | dynamic_smem | smem_opt_in |\n|---|--:|---|---|\n| k<a, b> | 1024 | 65536 | 1 |\n",
	} {
		entries, err := Read("l.csv", strings.NewReader(text))
		if err != nil || len(entries) != 1 || entries[0].Kernel != "k<a, b>" || entries[0].Launch != want {
			t.Errorf("%q: got %+v, %v", text, entries, err)
		}
	}
}

func TestBadLists(t *testing.T) {
	for text, want := range map[string]string{
		"name,threads\nk,32\n":                             "kernel and block_x",
		"kernel,block_x\n":                                 "no kernel launches",
		"kernel,block_x\nk,32\nk,3x\n":                     `l.csv:3: block_x: "3x" is not a whole number`,
		"kernel,block_x,note\nk,32,\"open\nk,2048,\"x\"\n": "l.csv:2: a quote is opened",
		"kernel,block_x,Dynamic smem (KB)\nk,32,64\n":      "call it dynamic_smem",
		"kernel,block_x,shared_mem\nk,32,64\n":             "call it dynamic_smem",
		"kernel,block_x,dynamic_mem\nk,32,64\n":            "call it dynamic_smem",
		"kernel,block_x,blockDim.y\nk,32,64\n":             "call it block_y",
		"kernel,block_x,blcok_z\nk,32,64\n":                "call it block_z",
		"kernel,block_x\nk,1.02E+03\n":                     "rounded by a spreadsheet",
		"PK\x03\x04":                                       "export a workbook",
		"kernel,block_x\nk,\n":                             "l.csv:2: block_x: the cell is empty",
		"kernel,block_x\nk,-1\n":                           "negative",
		"kernel,block_x\nk,1.000\n":                        "two numbers",
		"kernel,block_x\nk,99999999999999999999\n":         "too large",
		"kernel,block_x\nk<a,b>,32\n":                      "double quotes",
		"kernel,block_x,BLOCK_X\nk,32,64\n":                "twice",
		"kernel,block_x,cooperative\nk,32,perhaps\n":       "not 0 or 1",
		"kernel,block_x,note\nk,32,\"open\nk,2048,\n":      "l.csv:2: a quote is opened",
	} {
		if _, err := Read("l.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func TestNoLaunchIsLost(t *testing.T) {
	const trace = `{"traceEvents": [{"cat": "kernel", "name": "k", "args": {"grid": [1, 1, 1], "block": [1, 1, 1]}}]}`
	for _, text := range []string{
		"kernel,block_x,a,b\nk,32,\"x\",5\" screen\nk,2048,\"y\",7\" screen\n",
		trace + "\n" + strings.ReplaceAll(trace, `"k"`, `"other"`),
	} {
		if entries, err := Read("l.csv", strings.NewReader(text)); err != nil || len(entries) != 2 {
			t.Errorf("%q: got %+v, %v", text, entries, err)
		}
	}
	entries, err := Read("l.csv", strings.NewReader("kernel,block_x,cluster_y\nk,32,4\n"))
	if err != nil || entries[0].Launch.Cluster != (occupancy.Dim3{1, 4, 1}) {
		t.Errorf("a cluster along y: got %+v, %v", entries, err)
	}
}

func TestDamagedAndHugeLists(t *testing.T) {
	const details = "ID;Kernel Name;Block Size;Grid Size;Metric Name;Metric Value\n"
	for want, text := range map[string]string{
		"sorted": details +
			"0;k;(1,1,1);(1,1,1);Dynamic Shared Memory Per Block;9\n1;k;(1,1,1);(1,1,1);Registers Per Thread;9\n",
		"cells":        "kernel,block_x\n" + strings.Repeat(",", maxColumns),
		"names are":    "kernel,block_x\n" + strings.Repeat("k", maxName+1) + ",32\n",
		"is cut short": `{"traceEvents": []`,
	} {
		if _, err := Read("l.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestEditedProfiles(t *testing.T) {
	const (
		nvprof = "Name,Grid X,Block X,Registers Per Thread,Static SMem,Dynamic SMem\n"
		nsys   = "Name,GrdX,BlkX,Reg/Trd,Stc SMem [B],Dym SMem [B]\n"
		ncu    = "ID,Kernel Name,Block Size,Grid Size,launch__shared_mem_per_block_dynamic\n,,,,byte\n"
	)
	for _, text := range []string{
		nvprof + ",,,,B,KB\nj,1,32,8,0,1.000000\n,,,8,,\nk,1,32,8,0,48.000000\n", // A note is no row of units,
		// but an appended file has its own.
		nvprof + ",,,,B,B\nj,1,32,8,0,1\n" + nvprof + ",,,,B,KB\nk,1,32,8,0,48.000000\n",
		nsys + "j,1,32,8,0,1\nk,1,32,8,0,49152\n",
	} {
		if entries, err := Read("l.csv", strings.NewReader(text)); err != nil || len(entries) != 2 ||
			entries[1].Launch.DynamicSmem != 48<<10 {
			t.Errorf("%q: got %+v, %v", text, entries, err)
		}
	}
	for text, column := range map[string]string{
		nvprof + ",,,,B,B\n,1,32,8,0,0\n":        "Name",
		nvprof + ",,,,B,B\nk,,32,8,0,0\n":        "Grid X",
		nvprof + ",,,,B,B\nk,1,,8,0,0\n":         "Block X",
		nsys + "k,1,32,8,0":                      "Dym SMem [B]",
		ncu + `0,,"(32, 1, 1)","(1, 1, 1)",1024`: "Kernel Name",
	} {
		if _, err := Read("l.csv", strings.NewReader(text)); err == nil ||
			!strings.Contains(err.Error(), column+": the cell is empty") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAHeaderWithTooManyCellsIsToldSo(t *testing.T) {
	_, err := Read("l.csv", strings.NewReader("kernel,block_x"+strings.Repeat(",a", maxColumns)+"\nk,1\n"))
	if err == nil || !strings.Contains(err.Error(), "l.csv:1: "+errTooManyCells.Error()) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("title\nkernel;block_x;grid_y;cooperative\n\"k;\n\";1.024;3;yes\n")
	f.Add("Kernel Name,Block Size,Grid Size,launch__cluster_size,launch__shared_mem_per_block_dynamic\n,,,,Kbyte\n" +
		"k,\"(1,2,3)\",\"(4,6,1)\",8,1.5\n")
	f.Add("Name,GrdX,BlkX,StcSMem (MB),DymSMem\nk,1,1,0.1,5\n")
	f.Add(`{"traceEvents": [{"cat": "kernel", "name": "k", "args": {"grid": [1, 1, 1], "block": [1, 1, 1]}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if entries, err := Read("l.csv", strings.NewReader(text)); err == nil && len(entries) == 0 {
			t.Error("neither launches nor an error")
		}
	})
}
