package detectors

import (
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/source"
)

func emptyHandlers(p *pass) {
	// A compiler drops the comments that gave the reason.
	isCompiled := p.Language == source.JavaScript && (strings.Contains(p.Text, "sourceMappingURL=") || strings.Contains(p.Text, "__esModule"))
	for _, handler := range p.All(source.Catch) {
		body := statements(handler.Child(source.Body))
		if len(body) > 1 || p.isDamaged(handler) || p.isExplained(handler) {
			continue
		}
		switch {
		case len(body) == 0 || body[0].Is(source.Pass) || body[0].Syntax() == "ellipsis":
			try := handler.Parent()
			isMeant := isCompiled || isSample(p.Path) || p.isRemarked(keyword(try), p.waives) || p.cleansUp(try) || isAttempt(try) || p.gathersExtras(try) || p.isAnnounced(try) || p.isSideline(try) || !p.losesWork(try)
			p.reportOrNote(catchesAll(handler) && !isMeant, handler, "The error is caught and dropped, with no word of why")
		case isLogCall(body[0]):
			p.note(handler, "The error is only logged, and the code goes on as if nothing had failed")
		}
	}
	for _, c := range p.calls() {
		if body := c.arg(0).Child(source.Body); c.word == "catch" && body.Is(source.Block) && body.First() == nil && !p.isExplained(body) {
			p.reportOrNote(p.dropsWrite(c), c.arg(0), "The rejection is caught and dropped, with no word of why")
		}
	}
	if p.Language != source.Go {
		return
	}
	for _, n := range p.All(source.If) {
		cond := n.Child(source.Cond)
		if cond.Op() == "!=" && endsIn(cond.Child(source.Left).Word(), "err") && cond.Child(source.Right).Is(source.Null) &&
			n.Child(source.Body).First() == nil && n.Child(source.Else) == nil && !p.isExplained(n) && !p.isDamaged(n) {
			p.report(n, "The error is tested and dropped, with no word of why")
		}
	}
}

// dropsWrite reports whether a promise's catch hides the failure to store or send data.
func (p *pass) dropsWrite(catch call) bool {
	work := catch.receiver()
	for work.Is(source.Call) && work.Word() == "then" {
		work = work.Child(source.Callee).Child(source.Receiver)
	}
	if !work.Is(source.Call) || isSample(p.Path) || p.isSideline(catch.Node) || mayFailQuietly(catch.Node) ||
		p.isRemarked(statementOf(catch.Node).Span(), excusesFailure) || p.isExplained(catch.Node) {
		return false
	}
	c := call{work, work.Word(), work.Called()}
	body, _ := c.option("body")
	outlivesPage, _ := c.option("keepalive")
	if sql := sqlOf(c); sql != nil {
		return sqlEffect(sql.fixed) == writes
	}
	return c.name == "fetch" && body != nil && outlivesPage == nil || within(c.name, "axios") && oneOf(c.word, "post put patch") && c.arg(1) != nil ||
		p.methodEffect(c) == writes && !hasWord(c.word, "delete destroy")
}

// isSideline reports whether work only watches the program or speeds it up, and so must not be able to stop it.
func (p *pass) isSideline(work *source.Node) bool {
	const watching = "telemetry analytics metrics observability instrumentation tracing breadcrumb beacon heartbeat"
	fn := nameOf(work.Enclosing(source.Func)).Word()
	return hasWord(p.Path+" "+fn+" "+opening(work), watching) || hasWord(fn, "cache prefetch preload warm warmup track") ||
		hasWord(path.Base(p.Path), "log logs logger logging cache") || hasWord(opening(work), "tempfile mkstemp")
}

// losesWork reports whether a try holds work whose failure matters: it stores, sends or takes in data, or it is the job of a short function.
// A value that is set under a condition, or a change to the program's own state, is mostly an extra.
func (p *pass) losesWork(try *source.Node) bool {
	if try.Child(source.Body).Has(p.isQuery) {
		return true
	}
	isJob := p.isShort(try.Enclosing(source.Func), shortFunction)
	body := statements(try.Child(source.Body))
	if last := body[len(body)-1]; last.Is(source.If) && !isJob || last.Is(source.Assign) && isConditional(try) || p.isArgued(body[0], reasonWords) {
		return false
	}
	// A function that returns a value or nothing leaves the failure to its caller, unless a file or a service was to be reached.
	answers := false
	for n := range try.Child(source.Body).Own() {
		answers = answers || returnsValue(n)
	}
	// One that only parses what it is given hides bad data, with nothing to show that this is meant.
	if parsed := body[0].First(); len(body) == 1 && try.Next() == nil && oneOf(parsed.Called(), "JSON.parse json.loads") && isGiven(parsed.Child(source.Arg)) {
		return true
	}
	for n := range try.Child(source.Body).Own() {
		if !n.Is(source.Call) || try.Contains(n.Enclosing(source.If)) || hasWord(n.Word(), "wait sleep") {
			continue
		}
		if hasWord(n.Word(), "save write store persist insert commit send post put publish upload download fetch notify charge pay refund submit load") ||
			within(n.Called(), "axios requests httpx") || n.Parent().Is(source.Await) && n.Word() == "get" && n.Child(source.Arg).Is(source.String) {
			return true
		}
		callee := n.Child(source.Callee).Resolve()
		isOwn := strings.HasPrefix(n.Word(), "_") || oneOf(callee.Child(source.Receiver).Text(), "self this")
		if !answers && (hasWord(n.Word(), "sync process create update delete parse loads read json refresh connect") || n.Parent().Is(source.Await) ||
			isJob && !isOwn && (n.IsStatement() && !callee.Is(source.Member) || slices.ContainsFunc(append(n.List(source.Arg), callee), isGiven))) {
			return true
		}
	}
	return false
}

// isGiven reports whether n is, or is part of, a parameter or the item of a loop.
func isGiven(n *source.Node) bool {
	_, root := chain(n)
	b := root.Binding()
	return b != nil && (b.IsParam || b.Over != nil) && !oneOf(root.Text(), "self cls")
}

func (p *pass) isQuery(n *source.Node) bool {
	if !n.Is(source.Call) {
		return false
	}
	c := call{n, n.Word(), n.Called()}
	return sqlOf(c) != nil || p.methodEffect(c) != 0
}

// isExplained reports whether a comment stands in n or after it on its last line.
func (p *pass) isExplained(n *source.Node) bool {
	return len(p.CommentsIn(source.Span{Start: n.Span().Start, End: p.Lines(n.Span()).End})) > 0
}

// isAnnounced reports whether a comment in a try, just above it or on its function says that failure does not matter.
func (p *pass) isAnnounced(try *source.Node) bool {
	const above = 200
	span := source.Span{Start: max(try.Span().Start-above, 0), End: try.Span().End}
	fn := try.Enclosing(source.Func)
	return p.hasComment(span, excusesFailure) || fn != nil && hasWord(p.docOf(fn), "effort silent silently quietly swallow swallows swallowed suppress suppressed ignoring ignored")
}

func excusesFailure(comment string) bool {
	return hasWord(comment, "ignore ignored ignoring silence effort optional optionally possible available fallback legacy hotfix workaround throws forget fatal") ||
		strings.Contains(comment, "no-empty")
}

// mayFailQuietly reports whether n is part of a recovery, or of a function that is named for probing or tidying up.
func mayFailQuietly(n *source.Node) bool {
	fn := n.Enclosing(source.Func)
	return n.Enclosing(source.Catch, source.Finally, source.Func).Is(source.Catch, source.Finally) || fn.Role() == source.Arg && oneOf(fn.Parent().Child(source.Arg).Word(), "exit close") ||
		hasWord(nameOf(fn).Word(), "try attempt probe detect guess supports is has can log safe safely maybe cleanup close cancel end exit "+
			"stop shutdown teardown dispose del destroy quiet quietly silent silently ignore swallow suppress handled settle")
}

func catchesAll(handler *source.Node) bool {
	if name := handler.Child(source.Param).Text(); strings.HasPrefix(name, "_") || hasWord(name, "ign ignore ignored unused expected") {
		return false
	}
	caught := handler.Child(source.Value)
	return caught == nil || caught.Has(func(n *source.Node) bool { return oneOf(n.Text(), "Exception BaseException") })
}

// cleansUp reports whether a try tidies up or logs, or is in a function whose name says that it may fail quietly.
func (p *pass) cleansUp(try *source.Node) bool {
	body := statements(try.Child(source.Body))
	if len(body) == 1 && body[0].Is(source.Call) && body[0].Word() == "commit" && body[0].Child(source.Arg) == nil {
		return false // What was not committed is lost, even on the way out.
	}
	if len(body) == 0 || mayFailQuietly(try) {
		return true
	}
	for n := range try.Child(source.Body).Own() {
		switch {
		case n.Is(source.Call) && n.Word() == "stringify" && !n.IsStatement() && n.Parent().Word() == "body": // It is about to be sent.
		case n.Is(source.Import), n.Syntax() == "delete_statement":
			return true
		case !n.Is(source.Call) || p.onDatabase(call{n, n.Word(), n.Called()}) && hasWord(n.Word(), "remove"):
		case hasWord(n.Word(), "kill signal"), hasWord(n.Word(), "exec") && hasWord(opening(try.Parent()), "kill taskkill"),
			len(body) == 1 && n.Word() != "safe_load" && (hasWord(n.Word(), "safe telemetry log warn ping capture track set settimeout setsockopt focus") || within(n.Called(), "console") || n.Called() == "print"),
			len(body) <= 2 && hasWord(n.Word(), "close aclose quit flush unlink rm rimraf rmdir rmtree remove terminate destroy dispose abort cancel release disconnect "+
				"unregister unsubscribe delattr stop end shutdown rollback cleanup stringify require import mkdir makedirs chmod access stat lstat"):
			return true
		}
	}
	return false
}

// isAttempt reports whether a try probes for something, or has something to fall back on.
func isAttempt(try *source.Node) bool {
	// Without a call, only the reading of a property can fail. Python's else is for the attempt that worked.
	if !try.Child(source.Body).Has(func(n *source.Node) bool { return n.Is(source.Call, source.Await) }) || try.Nth(source.Body, 1) != nil {
		return true
	}
	hasFallback := false
	for n := try; n != nil && !n.Is(source.Func); n = n.Parent() {
		hasFallback = hasFallback || n.Is(source.Loop) || n.IsStatement() && n.Next() != nil
	}
	for n := range try.Child(source.Body).Own() {
		switch {
		case n.Is(source.Return, source.Break) && (hasFallback || try.Contains(n.Enclosing(source.If))):
			return true
		case n.Is(source.Call) && strings.HasPrefix(n.Text()[len(n.Child(source.Callee).Text()):], "?."): // The function may not exist.
			return true
		case n.Is(source.Await) && n.IsStatement() && n.First().Is(source.Ident, source.Member): // Whoever made the promise hears of its failure.
			return true
		case n.Is(source.Assign) && n.Op() == "" && hasDefault(n.Child(source.Left), try):
			return true
		}
	}
	return false
}

// hasDefault reports whether a variable was given a value before a try, which then stays if the try fails.
func hasDefault(variable, try *source.Node) bool {
	b := variable.Binding()
	return b != nil && (b.IsParam || len(b.Values) > 0 && b.Values[0].Span().End <= try.Span().Start ||
		b.From != nil && b.From.Span().End <= try.Span().Start)
}

func isLogCall(n *source.Node) bool {
	return n.Is(source.Call) && (n.Called() == "print" || oneOf(n.Called(), "console.log console.error console.warn"))
}

// gathersExtras reports whether all that a try does is add to a result that is valid without it, or set a variable that is tested later.
func (p *pass) gathersExtras(try *source.Node) bool {
	gathers := false
	for n := range try.Child(source.Body).Own() {
		left := n.Child(source.Left)
		switch {
		case !n.IsStatement() && !n.Is(source.Declare):
		case n.Is(source.Call) && oneOf(n.Child(source.Callee).Resolve().Word(), "push set add append extend update") && !p.onDatabase(call{n, n.Word(), n.Called()}):
			gathers = true
		case n.Is(source.Call, source.Await):
			return false
		case n.Is(source.Declare):
			gathers = gathers || p.isTestedAfter(n.Child(source.Name), try)
		case n.Is(source.Assign):
			gathers = gathers || n.Op() != "" || left.Is(source.Index) || left.Is(source.Member) && left.Binding() == nil && !n.Has(isAwait) ||
				left.Has(func(name *source.Node) bool { return p.isTestedAfter(name, try) })
		}
	}
	return gathers
}

func (p *pass) isTestedAfter(name, try *source.Node) bool {
	fn := try.Enclosing(source.Func, source.Module)
	return name.Is(source.Ident) && slices.ContainsFunc(p.usesOf(name.Text()), func(use *source.Node) bool {
		return use.Span().Start >= try.Span().End && fn.Contains(use) &&
			(use.Enclosing(source.If, source.Ternary).Child(source.Cond).Contains(use) || oneOf(use.Parent().Op(), "|| ?? or"))
	})
}

func isAwait(n *source.Node) bool { return n.Is(source.Await) }
