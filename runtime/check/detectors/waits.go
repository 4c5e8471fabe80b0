package detectors

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"snapback/runtime/check/source"
)

// pause returns the function that a call holds up, and for how long as written. Both are nil if it is no pause.
func (p *pass) pause(c call) (fn, length *source.Node) {
	fn = c.Enclosing(source.Func)
	switch {
	case oneOf(c.name, "time.sleep asyncio.sleep time.Sleep"), c.name == "timers/promises.setTimeout" && c.Parent().Is(source.Await), c.word == "waitForTimeout",
		c.Parent().Is(source.Await) && p.Language.IsJS() && oneOf(c.word, "sleep delay wait") && c.arg(0).Resolve().Is(source.Number),
		c.name == "cy.wait" && c.arg(0).Is(source.Number):
		return fn, c.arg(0)
	case c.name != "setTimeout":
		return nil, nil
	case fn.Parent().Word() == "Promise" && fn.Parent().Parent().Is(source.Await) && len(statements(fn.Child(source.Body))) == 1:
		return fn.Enclosing(source.Func), c.arg(1)
	case c.arg(0).Is(source.Func) && len(p.assertionsIn(c.arg(0))) > 0, c.arg(0).Text() == "done":
		return fn, c.arg(1)
	}
	return nil, nil
}

// milliseconds reads a length of time that is written as a number, with Go's unit if any.
func (p *pass) milliseconds(length *source.Node) (ms float64, ok bool) {
	ms = 1
	if p.Language == source.Python {
		ms = 1000
	}
	for n := range length.Resolve().Subtree() {
		if value, err := strconv.ParseFloat(n.Resolve().Text(), 64); err == nil {
			ms, ok = ms*value, true
		} else if n.Is(source.Property) && oneOf(n.Text(), "Second Minute") {
			ms, ok = ms*1000, true
		} else if n.Is(source.Property) && oneOf(n.Text(), "Microsecond Nanosecond") {
			return 0.001, true
		}
	}
	return ms, ok
}

func sleepyTests(p *pass) {
	const noticeable = 50
	if mentions(p.Text, "usefaketimers timers.enable synctest autojump") {
		return
	}
	tests, limits := map[*source.Node]string{}, map[*source.Node]float64{}
	for _, test := range p.cases() {
		tests[test.Func] = test.Name
	}
	for _, c := range p.calls() {
		fn, length := p.pause(c)
		name, inTest := tests[fn]
		if p.Language == source.Go && fn.Parent().Word() == "Run" && fn.Child(source.Param).Child(source.Type).Word() == "T" {
			name, inTest = fn.Parent().Child(source.Arg).Word()+" "+fn.Enclosing(source.Func).Word(), true
		}
		if !inTest || length == nil || fn.Contains(c.Enclosing(source.Loop)) {
			continue
		}
		if ms, known := p.milliseconds(length); ms > 0 {
			if _, seen := limits[fn]; !seen {
				limits[fn] = p.shortestLimit(fn)
			}
			wait := statementOf(c.Node)
			if inner := c.Enclosing(source.Func); inner != fn { // It is within a promise.
				wait = statementOf(inner.Parent())
			}
			isTimed := isAboutTime(name, fn) || hasWord(length.Text(), "timeout ttl expiry expire interval deadline") || ms >= limits[fn] ||
				hasWord(path.Base(p.Path), "slow timer timers clock realtime realclock cron limiter ratelimiter ratelimit") || p.setsPace(fn, c.Node) || p.Language == source.Go && isChildProcess(fn)
			p.reportOrNote(known && ms >= noticeable && !isTimed && !isAboutAbsence(name) && p.awaitsEvent(c, wait, fn) && !p.hasReason(wait), c.Node,
				"The test waits a fixed time, which is slow and fails on a busy machine")
		}
	}
}

// isAboutAbsence reports whether a test is named for something that must not happen, which no event can show.
func isAboutAbsence(name string) bool {
	return hasWord(name, "no not never nothing doesn doesnt dont won cannot ignore ignores ignored still remains stays unchanged leak leaks race deadlock "+
		"keep keeps kept survive survives outlives preserves retains once prevents only false blocks remove removed")
}

// awaitsEvent reports whether a wait stands in for an event: the test goes on to check that something has happened.
func (p *pass) awaitsEvent(c call, wait, test *source.Node) bool {
	const mostReads, shortTest = 3, 12
	check := wait
	if !c.arg(0).Is(source.Func) {
		check = wait.Next()
	}
	for reads := 0; reads < mostReads && isRead(check) && len(p.assertionsIn(check)) == 0; reads++ {
		if p.repeats(check, wait) || check.Has(endsRun) {
			return false
		}
		check = check.Next()
	}
	if check.Is(source.Call, source.If) && check.Has(endsRun) {
		return false // The wait says how long something is to run.
	}
	if len(p.assertionsIn(check)) > 0 && !check.Child(source.Value).Is(source.Func) {
		return !expectsNothing(check) && !expectsFew(check) && !p.repeats(check, wait) && !expectsSame(check, wait)
	}
	// A browser's driver can wait for anything, and a short test has no room for a schedule.
	return c.word == "waitForTimeout" || c.name == "cy.wait" || p.isShort(test, shortTest)
}

// isRead reports whether a statement only takes a value or refreshes one, and gives the code under test nothing new.
func isRead(n *source.Node) bool {
	return n.Is(source.Declare, source.Assign) && !n.Child(source.Value).Is(source.Func) || n.Is(source.Call) && n.Child(source.Arg) == nil
}

func endsRun(n *source.Node) bool {
	return n.Is(source.Call) && hasWord(n.Word(), "close shutdown stop cancel kill pause resume")
}

// repeats reports whether a check, or the reading for one, was made just before a wait too. Then the test is about what time alone does.
func (p *pass) repeats(n, wait *source.Node) bool {
	text := n.Text()
	if n.Is(source.Declare, source.Assign) {
		text = cmp.Or(n.Child(source.Value), n.Child(source.Right)).Text()
	}
	before := p.Text[:p.withCommentsAbove(wait.Span()).Start]
	return text != "" && strings.HasSuffix(strings.TrimRight(before, "; \t\r\n"), text)
}

// expectsSame reports whether a check takes a reading again, and wants it to equal the one from before a wait.
func expectsSame(check, wait *source.Node) bool {
	claim := cmp.Or(check.Child(source.Cond), check)
	text := opening(claim)
	wantsChange := hasWord(text, "not greater less above below") || mentions(text, "< > +") || strings.Contains(text, "!=") != check.Is(source.If)
	return !wantsChange && claim.Has(func(n *source.Node) bool {
		earlier := n.Resolve()
		return n.Is(source.Ident) && earlier.Is(source.Call, source.Member) && earlier.Span().End < wait.Span().Start && strings.Contains(text, earlier.Text())
	})
}

// isAboutTime reports whether a test is named for the passing of time, or measures it.
func isAboutTime(name string, test *source.Node) bool {
	return hasWord(name, "timeout timeouts expire expires expired expiry expiration ttl sleep delay debounce throttle interval stale timestamp "+
		"timer ticker idle deadline backoff lifetime keepalive heartbeat periodic periodically elapsed duration delayed debounced throttled clock timing newer older slowly since seconds regularly intervals slow rotation spinner progress") ||
		hasWord(opening(test), "exp expiration expires expiry expired ttl timestamp unix mtime atime ctime elapsed cron oscillator noise audio fps") ||
		mentions(opening(test), "debounce throttle time.since(") || mentions(groupsOf(test), "timeout expir debounce throttle")
}

// shortestLimit returns, in milliseconds, the shortest timer that a test gives the code under test. A longer wait lets it run out.
func (p *pass) shortestLimit(test *source.Node) float64 {
	shortest := math.Inf(1)
	for n := range test.Own() {
		name := n.Target()
		if n.Role() == source.Arg && n.Next() == nil && !oneOf(n.Parent().Word(), "setTimeout waitForTimeout timeout delay") {
			name = n.Parent()
		}
		if !endsIn(name.Word(), "timeout interval period lifetime age frequency backoff deadline duration") ||
			!n.Is(source.Number, source.Binary, source.Member) {
			continue
		}
		if ms, known := p.milliseconds(n); known && ms > 0 {
			shortest = min(shortest, ms)
		}
	}
	return shortest
}

// isChildProcess recognises a Go test that another one starts as a program, and that otherwise returns at once.
func isChildProcess(test *source.Node) bool {
	return hasWord(test.Word(), "child helper process") && strings.Contains(opening(test), "os.Getenv(")
}

// setsPace reports whether a Go test, before a wait, gives the code under test a duration that the wait outlasts.
func (p *pass) setsPace(test, wait *source.Node) bool {
	const mostBytes = 4000
	length, _ := p.milliseconds(wait.Child(source.Arg))
	for n := range test.Own() {
		if p.Language != source.Go || n.Span().Start >= min(wait.Span().Start, test.Span().Start+mostBytes) {
			break
		}
		if n.Is(source.Binary) && n.Op() == "*" && strings.Contains(n.Text(), "time.") && !hasWord(n.Parent().Word(), "sleep after eventually") {
			if ms, known := p.milliseconds(n); known && ms <= length {
				return true
			}
		}
	}
	return false
}

// hasReason reports whether a wait lets a time limit pass, says how long a load is to run, or is explained.
// A comment that only names what is awaited is no reason.
func (p *pass) hasReason(wait *source.Node) bool {
	const above = 120
	next := wait.Next()
	near := source.Span{Start: max(wait.Span().Start-above, 0), End: p.Lines(wait.Span()).End}
	own := p.withCommentsAbove(source.Span{Start: wait.Span().Start, End: max(near.End, next.Span().Start)})
	return p.isArgued(wait, reasonWords) || p.hasComment(near, func(comment string) bool {
		return mentions(comment, "timeout expir elapse") || strings.Contains(comment, "long enough")
	}) || p.hasComment(own, func(comment string) bool {
		return mentions(comment, "timeout expir elapse simulat n't refill wrongly accumulate throttl stabiliz") || hasWord(comment, "no not nothing never without still prevent only duplicate "+
			"note avoid age unfortunately intentionally deliberately timer tick ticks ticker interval intervals backoff deadline clock because otherwise")
	}) || hasWord(opening(next), "stop") && next.Is(source.Call, source.Assign) || next.Called() == "os.Exit"
}

// expectsNothing reports whether a statement checks that something has not happened.
func expectsNothing(n *source.Node) bool {
	text := strings.ToLower(opening(n))
	if n.Is(source.Switch) { // A select whose first case fails the test.
		first := n.Child(source.NoRole).First()
		return strings.HasPrefix(text, "select") && !strings.Contains(first.Child(source.Value).Text(), "After(") &&
			hasWord(first.Child(source.Body).Word(), "fatal fatalf error errorf fail")
	}
	if hasWord(text, "called calls fired invoked triggered emitted") && (hasWord(text, "false falsy empty zero") || mentions(text, "(0) ([])")) {
		return true
	}
	return hasWord(text, "still") || mentions(text, "alive( .nil( assertfalse( assert.false( require.false( pending( shouldn't .not.tohavebeencalled calledtimes(0) assert_not_called notcalled max-age") ||
		slices.ContainsFunc([]string{"should not", "must not", "should still", "must still", "must stay", "should stay", "should remain", "did not expect", "expected no ", " is false", "only one", "exactly once", "than once", "only once"},
			func(phrase string) bool { return strings.Contains(text, phrase) })
}

var (
	noneCounted = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:count|calls)\b[^;{]*(?:[=!]= *0\b|[(,] *0\))|\b0\)?, *\w*(?:count|calls)\b`)
	})
	upperBound = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^assert \D.* <=? |^if [^{]* > [^0]|(?:toBe|assert|\.)(?:Less|below|most)`)
	})
)

// expectsFew reports whether a check wants a count to be zero or to stay below a bound, which holds without any event unless something drains.
func expectsFew(check *source.Node) bool {
	line, _, _ := strings.Cut(opening(check), "\n")
	return !hasWord(line, "pending remaining active open queue") && (noneCounted().MatchString(line) || upperBound().MatchString(line))
}

// groupsOf returns the names of the describe blocks and classes around a test.
func groupsOf(fn *source.Node) (names string) {
	for up := range fn.Ancestors() {
		if up.Is(source.Class) {
			names += " " + up.Word()
		} else if up.Is(source.Call) {
			names += " " + up.Child(source.Arg).Word()
		}
	}
	return names
}
