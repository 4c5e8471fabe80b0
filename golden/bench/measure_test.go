//go:build bench && unix

// Package bench times snap beside its peers, in one run on one machine. It
// prints figures and ratios; it fails only if a command does. On Linux, only loopback is up.
package bench

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"snapback/golden/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.RunOffline(m)) }

// sample is the cost of one run.
type sample struct {
	wall, cpu time.Duration
	rssMB     float64
}

func (s sample) String() string {
	return fmt.Sprintf("%9.1f ms wall %9.1f ms CPU %7.1f MB", ms(s.wall), ms(s.cpu), s.rssMB)
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// timed runs cmd to its end, which must come with the given exit status.
func timed(t *testing.T, status int, cmd *exec.Cmd) sample {
	t.Helper()
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	cost := metered(t, cmd)
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v\n%s", cmd, err, output.Bytes())
	}
	return cost()
}

// installed returns a copy of the binary, as install.sh makes. Linux maps the linker's own file in larger
// pieces, so that it starts a little sooner and more of it counts as resident.
func installed(t *testing.T, m *harness.Machine) string {
	timed(t, 0, m.Program("cp", harness.Binary(t), m.Path("snapback")))
	return m.Path("snapback")
}

var buildMeter sync.Once

// metered makes cmd start by way of ./meter, and returns a function that gives its cost once it has ended.
// SIGINT and SIGTERM are passed on. The meter's own start is not in the cost, but a caller's clock sees it.
func metered(t *testing.T, cmd *exec.Cmd) func() sample {
	t.Helper()
	meter := filepath.Join(filepath.Dir(harness.Binary(t)), "meter")
	buildMeter.Do(func() {
		if out, err := exec.Command("go", "build", "-tags=bench", "-buildvcs=false", "-o", meter, "./meter").CombinedOutput(); err != nil {
			t.Fatalf("building the meter: %v\n%s", err, out)
		}
	})
	figures, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Args, cmd.ExtraFiles = meter, append([]string{meter, cmd.Path}, cmd.Args...), []*os.File{pipe}
	return func() (s sample) {
		t.Helper()
		_ = pipe.Close()
		_, err := fmt.Fscan(figures, &s.wall, &s.cpu, &s.rssMB)
		if err = errors.Join(err, figures.Close()); err != nil {
			t.Fatalf("reading the cost of %s: %v", cmd, err)
		}
		s.rssMB /= 1024
		return s
	}
}

func TestMeterLeavesOutOurOwnMemory(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 200<<20)
	if s := timed(t, 0, exec.Command("true")); s.rssMB > 10 {
		t.Errorf("true took %.0f MB beside a parent that holds %d", s.rssMB, len(ballast)>>20)
	}
}

// medians takes turns among the contenders, so that a busy moment hits all alike, and returns each one's median.
func medians(runs int, contenders ...func() sample) []sample {
	all := make([][]sample, len(contenders))
	for range runs {
		for i, run := range contenders {
			all[i] = append(all[i], run())
		}
	}
	result := make([]sample, len(all))
	for i, samples := range all {
		slices.SortFunc(samples, func(a, b sample) int { return int(a.wall - b.wall) })
		result[i] = samples[len(samples)/2]
	}
	return result
}

// report prints one figure.
func report(what string, s sample) { fmt.Printf("%-58s %s\n", what, s) }

// compare prints our figure, the peer's, and how many times faster we are.
func compare(what string, ours sample, peer string, theirs sample) {
	report(what, ours)
	report("  "+peer, theirs)
	fmt.Printf("  => %.1fx by the clock, %.1fx by CPU, %.0f%% of the memory\n",
		ms(theirs.wall)/ms(ours.wall), ms(theirs.cpu)/ms(ours.cpu), 100*ours.rssMB/theirs.rssMB)
}
