//go:build bench && unix

package bench

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"snapback/golden/harness"
)

// TestServerStart times from spawn to the reply to tools/list. Memory comes from a second, metered run.
func TestServerStart(t *testing.T) {
	m := harness.NewWithTools(t, "bench-savestate")
	node, script := harness.CondaTool(t, "node"), harness.Installed(t, "bench-savestate/node_modules/@savestate/cli/dist/mcp/server.js")
	binary := harness.Binary(t)
	list := func(cmd *exec.Cmd) time.Duration {
		start := time.Now()
		s := harness.StartServer(t, cmd)
		s.Open(harness.Initialize)
		s.Result("tools/list", "{}")
		defer s.Close()
		return time.Since(start)
	}
	contender := func(program string, args ...string) func() sample {
		return func() sample {
			cmd := m.Program(program, args...)
			cost := metered(t, cmd)
			list(cmd)
			s := cost()
			s.wall = list(m.Program(program, args...))
			return s
		}
	}
	got := medians(41, contender(binary, "mcp", "--stdio"), contender(node, script), contender(installed(t, m), "mcp", "--stdio"))
	compare("spawn to tools/list, as installed", got[2], "@savestate/cli 0.9.0", got[1])
	compare("spawn to tools/list, as the linker left it", got[0], "@savestate/cli 0.9.0", got[1])
}

// madeUp returns n words from a vocabulary of 5,000, the common ones far more often, as in real text.
func madeUp(random *rand.Zipf, n int) string {
	words := make([]string, n)
	for i := range words {
		id := random.Uint64()
		words[i] = fmt.Sprintf("%co%ci%cur", 'b'+id%20, 'b'+id/20%20, 'b'+id/400)
	}
	return strings.Join(words, " ")
}

// timeTool reports a tool's first call in a new server, and the median of those after it. It takes turns with
// a snapshot of an unchanged workspace, from the command line, if the tool is to be compared with that.
func timeTool(t *testing.T, m *harness.Machine, what, tool string, besideSnapshot bool, prepare func(*harness.Server) (arguments string)) {
	s := m.Serve("--surface", "full")
	defer s.Close()
	call := func() sample {
		arguments := prepare(s)
		start := time.Now()
		s.Call(tool, arguments)
		return sample{wall: time.Since(start)}
	}
	contenders := []func() sample{call}
	if besideSnapshot {
		contenders = append(contenders, func() sample { return timed(t, 0, m.Command("snapshot", "create")) })
	}
	first := call()
	got := medians(9, contenders...)
	fmt.Printf("%-58s %9.1f ms first %8.1f ms after", what, ms(first.wall), ms(got[0].wall))
	if besideSnapshot {
		fmt.Printf("  %.2fx a no-change snapshot", ms(got[0].wall)/ms(got[1].wall))
	}
	fmt.Println()
}

func always(arguments string) func(*harness.Server) string {
	return func(*harness.Server) string { return arguments }
}

func TestServerTools(t *testing.T) {
	for _, files := range []int{1000, 10000} {
		m := harness.New(t)
		m.Write("project/package.json", `{"scripts": {"test": "vitest run"}}`)
		name := func(i int) string { return fmt.Sprintf("src/part%d/item%d.ts", i/50, i) }
		for i := range files {
			body := strings.Repeat(fmt.Sprintf("  total += step%d(total);\n", i), 60)
			m.Write("project/"+name(i), fmt.Sprintf("import { step%d } from '../../%s';\nexport function step%d(total: number) {\n%s}\n",
				i/2, strings.TrimSuffix(name(i/2), ".ts"), i, body))
		}
		timed(t, 0, m.Program("sh", "-ec", "git init -q; git add .; git -c gc.auto=0 -c user.name=t -c user.email=t@example.com commit -qm start"))
		edits := 0
		edit := func() { edits++; m.Write("project/"+name(files-1), fmt.Sprintf("export const edits = %d;\n", edits)) }
		run := func(what, tool string, besideSnapshot bool, prepare func(*harness.Server) string) {
			timeTool(t, m, fmt.Sprintf("%s, %d files", what, files), tool, besideSnapshot, prepare)
		}
		run("snap start", "snap", false, func(*harness.Server) string { edit(); return `{"task":"Speed up the totals"}` })
		run("snap_end", "snap_end", false, func(s *harness.Server) string { s.Call("snap", `{"task":"t"}`); edit(); return "{}" })
		// The first call of this one parses every file; the others find the cache on disk.
		run("advise after an edit", "advise", false, func(*harness.Server) string { edit(); return `{"files":["` + name(1) + `"]}` })
		id := m.Serve().Call("snap_learn", `{"trigger":"adding up totals","action":"round last"}`).Field("id")
		for _, c := range [][2]string{
			{"snapback_suggest_rollback", `{"reason":"wrong totals"}`},
			{"snap", `{"mode":"context","files":[FILE]}`},
			{"pulse", `{}`},
			{"advise", `{"task":"Speed up the totals","files":[FILE]}`},
			{"guide", `{"task":"Speed up item12"}`},
			{"snap_violation", `{"type":"rounding","file":FILE,"description":"Rounded early","prevention":"Round last"}`},
			{"learning_gc", `{}`},
			{"snapback_validate_change", `{"files":[{"path":FILE,"content":"export const step1 = (n: number) => n;"}]}`},
			{"snapback_get_risk_score", `{"files":[FILE]}`},
			{"snapback_query_patterns", `{"query":"totals"}`},
			{"snapback_get_context", `{"files":[FILE],"depth":"deep"}`},
			{"intelligence_capture", `{"observation":"Totals are in cents"}`},
			{"intelligence_patterns", `{}`},
			{"intelligence_insights", `{}`},
			{"intelligence_explain", `{"files":[FILE]}`},
			{"intelligence_outcome", `{"id":"` + id + `","helped":true}`},
		} {
			run(c[0], c[0], true, always(strings.ReplaceAll(c[1], "FILE", `"`+name(1)+`"`)))
		}
	}
}

func TestServerLearnings(t *testing.T) {
	for _, count := range []int{1000, 10000, 100000} {
		m := harness.New(t)
		random := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 8, 4999)
		s := m.Serve("--surface", "full")
		for range count / 1000 {
			lessons := make([]string, 1000)
			for i := range lessons {
				lessons[i] = madeUp(random, 16)
			}
			s.Call("snap_end", `{"learnings":["`+strings.Join(lessons, `","`)+`"]}`)
		}
		label := func(what string) string { return fmt.Sprintf("%s, %d learnings", what, count) }
		timeTool(t, m, label("snap_learn"), "snap_learn", false, func(*harness.Server) string {
			return fmt.Sprintf(`{"trigger":%q,"action":%q}`, madeUp(random, 4), madeUp(random, 12))
		})
		timeTool(t, m, label("snap context"), "snap", false, func(*harness.Server) string {
			return fmt.Sprintf(`{"mode":"context","task":%q,"files":["src/a.ts"]}`, madeUp(random, 8))
		})
		timeTool(t, m, label("snapback_query_patterns"), "snapback_query_patterns", false, func(*harness.Server) string {
			return fmt.Sprintf(`{"query":%q}`, madeUp(random, 3))
		})
		start := time.Now()
		s.Call("learning_gc", "{}")
		fmt.Printf("%-58s %9.1f ms\n", label("learning_gc"), ms(time.Since(start)))
		report(label("snap learnings search"), medians(3, func() sample { return timed(t, 0, m.Command("learnings", "search", "coeibur")) })[0])
	}
}
