package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/names"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// mostRows keeps the report on a library with thousands of sites short. JSON has them all.
const mostRows = 20

// printSites lists the sites that were judged on one device, and counts them.
func (c *console) printSites(d check.Device) {
	rows := foldSites(d.Found)
	table := termtable.New(
		termtable.Text("VERDICT"),
		termtable.Kernel("KERNEL"),
		termtable.Text("BLOCK"),
		termtable.ExtraNumber("REGS"),
		termtable.Number("MAX THREADS"),
		termtable.ExtraNumber("DYN SMEM"),
		termtable.Text("LOCAL MEMORY"),
		termtable.ExtraName("PLACE"),
	)
	table.ShowAtMost(mostRows)
	places := placeCellsOf(sitesOf(d.Found))
	for _, sites := range rows {
		l := sites[0]
		var registers, maxThreads string
		if l.Kernel != nil {
			registers = rangeCell(l.Kernel.Registers)
			maxThreads = rangeCell(l.MaxThreads)
		}
		place := places.of(l.Site)
		if others := countPlaces(sitesOf(sites)) - 1; others > 0 {
			place += fmt.Sprintf(" and %d more", others)
		}
		table.Add(l.Verdict, launchedKernel(l), sizeCell(l.Site.Block), registers, maxThreads,
			smemCell(l.Site.DynamicSmem), localMemoryCell(l), place)
	}
	c.printTable(table)
	c.printf("%s\n", siteSummary(d))
}

func sitesOf(found []*check.Launch) []*code.Site {
	sites := make([]*code.Site, len(found))
	for i, l := range found {
		sites[i] = l.Site
	}
	return sites
}

// foldSites gathers the sites that would have the same row, and leaves out the open ones. The worst come first,
// and then those whose kernels use local memory.
func foldSites(found []*check.Launch) [][]*check.Launch {
	type key struct {
		kernel *occupancy.Kernel
		block  [3]int64
		smem   int64
		result occupancy.Result
	}
	var rows [][]*check.Launch
	index := map[key]int{}
	for _, l := range found {
		if l.Gap != check.NoGap {
			continue
		}
		row := key{kernel: l.Kernel, block: l.Site.Block, smem: l.Site.DynamicSmem, result: l.Result}
		if _, ok := index[row]; !ok {
			index[row] = len(rows)
			rows = append(rows, nil)
		}
		rows[index[row]] = append(rows[index[row]], l)
	}
	slices.SortStableFunc(rows, func(a, b []*check.Launch) int {
		spillsOfA, stackOfA := a[0].LocalMemory()
		spillsOfB, stackOfB := b[0].LocalMemory()
		return cmp.Or(
			cmp.Compare(b[0].Verdict, a[0].Verdict),
			cmp.Compare(max(spillsOfB, 0), max(spillsOfA, 0)),
			cmp.Compare(max(stackOfB, 0), max(stackOfA, 0)),
		)
	})
	return rows
}

// localMemoryCell gives the spills that a log shows. A binary shows only the stack, which holds any spills beside
// the kernel's own arrays.
func localMemoryCell(l *check.Launch) string {
	spillStores, stack := l.LocalMemory()
	switch {
	case spillStores > 0:
		return fmt.Sprintf("spills %d bytes", spillStores)
	case spillStores == occupancy.NotShown && stack > 0:
		return fmt.Sprintf("%d bytes of stack", stack)
	}
	return ""
}

// printLimits names the kernels whose launches are not all known, and to which the device allows few threads.
func (c *console) printLimits(d check.Device) {
	var ofOpenSites, withoutSites []*check.Limit
	for _, limit := range d.Limits {
		if limit.Site == nil {
			withoutSites = append(withoutSites, limit)
		} else {
			ofOpenSites = append(ofOpenSites, limit)
		}
	}
	c.printLimitTable("These launches are decided at run time, and fail with more threads than the kernel allows",
		ofOpenSites)
	heading := "These kernels fail with more threads in a block than their registers allow"
	if len(d.Found) > 0 {
		heading = "No launch was found for these kernels, which fail with more threads than their registers allow"
	}
	c.printLimitTable(heading, withoutSites)
}

func (c *console) printLimitTable(heading string, limits []*check.Limit) {
	if len(limits) == 0 {
		return
	}
	c.printf("\n%s:\n", heading)
	table := termtable.New(
		termtable.Name("KERNEL"),
		termtable.ExtraNumber("REGS"),
		termtable.Number("MAX THREADS"),
		termtable.Text("BLOCK"),
		termtable.ExtraNumber("DYN SMEM"),
		termtable.ExtraNumber("INSTANCES"),
		termtable.ExtraName("PLACE"),
	)
	table.ShowAtMost(mostRows)
	var sites []*code.Site
	for _, limit := range limits {
		if limit.Site != nil {
			sites = append(sites, limit.Site.Site)
		}
	}
	places := placeCellsOf(sites)
	for _, limit := range limits {
		var block, smem, place string
		if l := limit.Site; l != nil {
			block = sizeCell(l.Site.Block)
			smem = smemCell(l.Site.DynamicSmem)
			place = places.of(l.Site)
		}
		table.Add(foldedName(limit.Kernel, limit.Instances), rangeCell(limit.Kernel.Registers), limit.MaxThreads,
			block, smem, instancesCell(limit.Instances), place)
	}
	c.printTable(table)
}

// printMargins lists the passing launches that the device's own toolkit is the likeliest to break.
func (c *console) printMargins(d check.Device) {
	if len(d.Margins) == 0 {
		return
	}
	c.printf("\nThese launches pass, but fail if CUDA %s gives the kernel up to %d more registers:\n",
		d.Device.CUDA, check.FewRegisters)
	table := termtable.New(
		termtable.Name("KERNEL"),
		termtable.Text("BLOCK"),
		termtable.Number("REGS"),
		termtable.Number("FAILS WITH"),
		termtable.ExtraNumber("INSTANCES"),
	)
	table.ShowAtMost(mostRows)
	for _, m := range d.Margins {
		table.Add(foldedName(m.Kernel, m.Instances), m.Block, m.Kernel.Registers,
			fmt.Sprintf("%d more", m.BreaksWith()), instancesCell(m.Instances))
	}
	c.printTable(table)
}

// foldedName names a kernel, or its template if the row stands for several instances.
func foldedName(k *occupancy.Kernel, instances int) string {
	if instances > 1 {
		return check.TemplateOf(k)
	}
	return cmp.Or(k.Name, names.Unnamed)
}

func instancesCell(instances int) string {
	if instances < 2 {
		return ""
	}
	return words.Number(instances)
}

// noteUnchecked says what the verdicts leave out: the host code's processor, and some of its sites.
func (c *console) noteUnchecked(r *check.Report) {
	for _, d := range r.Devices {
		// The processor is worth a note only where "loads" could be taken to mean that this very file runs.
		if d.Verdict < devices.LoadUnknown {
			c.assume(d.Notes...)
		}
	}
	c.noteUnread(r.HostLaunches)
	hasOpenGrid := func(l *check.Launch) bool { return l.Gap == check.NoGap && !check.GridIsKnown(l.Site) }
	if slices.ContainsFunc(r.Found(), hasOpenGrid) {
		c.note("note", "Grid sizes that are known only at run time were not checked.")
	}
}

// suggestRecording says how to settle the sites that the host code leaves open.
func (c *console) suggestRecording(r *check.Report) {
	if slices.ContainsFunc(r.Found(), func(l *check.Launch) bool { return standingOf(l) == siteOpen }) {
		c.note("note", "Launches that are decided at run time were not checked; "+
			"launchfit record --as DEVICE -- COMMAND checks them, on any GPU.")
	}
}

// placesOf says where some sites are, without repeating a place.
func placesOf(sites []*code.Site) string {
	const mostNamed = 2
	var places []string
	seen := map[string]bool{}
	for _, site := range sites {
		if place := placeOf(site); !seen[place] {
			seen[place] = true
			places = append(places, place)
		}
	}
	if len(places) > mostNamed {
		more := "and at " + words.Count(len(places)-mostNamed, "more site")
		places = append(places[:mostNamed], more)
	}
	return "launched " + strings.Join(places, "; ")
}
