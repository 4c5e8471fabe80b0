package detectors

import (
	"cmp"
	"slices"
	"strings"

	"snapback/runtime/check/source"
)

func dangerousHTML(p *pass) {
	for _, n := range p.All(source.Pair) {
		if n.Child(source.Name).Text() != "dangerouslySetInnerHTML" {
			continue
		}
		value := n.Child(source.Value)
		value = cmp.Or(entry(value.Resolve(), "__html"), value)
		if p.originOfHTML(value) == fixed {
			continue
		}
		// What goes in these elements is not HTML, highlighters escape their input, and an imported asset is the project's own.
		_, root := chain(value)
		isAsset := !value.Is(source.Call) && root.Binding() != nil && strings.HasPrefix(root.Qualified(), ".")
		isOther := isAsset || isSample(p.Path) || isGatsbyShell(n) || offersText(n, value) || oneOf(tagOf(n), "style script Script math") || isServerRendered(value) ||
			hasWord(value.Resolve().Word(), "highlight highlighted svg katex")
		p.reportOrNote(!isOther, n, "%s is put in the page as HTML without being sanitised", brief(value))
		// Showing the HTML that it is given is a component's interface. A renderer of Markdown passes scripts through unawares.
		p.suitsLibrary(p.originOfHTML(value) != outside && !p.isPeoplesText(value) &&
			!within(value.Resolve().Called(), "marked showdown snarkdown") && value.Resolve().Word() != "makeHtml")
	}
	for _, n := range p.All(source.Assign) {
		if oneOf(n.Child(source.Left).Word(), "innerHTML outerHTML") {
			p.checkHTML(n, n.Child(source.Right))
		}
	}
	for _, c := range p.calls() {
		if c.word == "insertAdjacentHTML" {
			p.checkHTML(c.Node, c.arg(1))
		} else if oneOf(c.name, "document.write document.writeln $().html jQuery().html jquery().html") {
			p.checkHTML(c.Node, c.arg(0))
		}
	}
}

// tagOf returns the element that has an attribute, in JSX or as the first argument of createElement.
func tagOf(attribute *source.Node) string {
	if props := attribute.Parent(); props.Role() == source.Arg {
		return props.Parent().Child(source.Arg).Word()
	}
	return attribute.Parent().Child(source.Name).Text()
}

func (p *pass) checkHTML(at, html *source.Node) {
	if p.originOfHTML(html) == outside {
		// A template, or a function of the page's own, may escape what it is given.
		made := html.Resolve()
		p.reportOrNote(!made.Is(source.Call) || !hasWord(made.Word(), "render template") && !made.Child(source.Callee).Resolve().Is(source.Func), at, "Outside input is put in the page as HTML without being sanitised")
	} else if values := valuesIn(html); !isSample(p.Path) {
		if i := slices.IndexFunc(values, p.isPeoplesText); i >= 0 {
			p.report(at, "%s is put in the page as HTML without being sanitised", brief(values[i]))
		}
	}
}

// valuesIn returns what is written into some HTML, and into the rows of list.map(row).join().
func valuesIn(html *source.Node) (values []*source.Node) {
	for _, h := range textOf(html).holes {
		values = append(values, h.value)
		if rows := h.value.Child(source.Callee).Child(source.Receiver); h.value.Word() == "join" && rows.Word() == "map" {
			row := rows.Child(source.Arg).Child(source.Body)
			if body := statements(row); row.Is(source.Block) && len(body) > 0 {
				row = body[len(body)-1].First()
			}
			for _, inner := range textOf(row).holes {
				values = append(values, inner.value)
			}
		}
	}
	return values
}

// isPeoplesText reports whether a value was typed into the page, is text from a server, or is named as something that a person wrote.
func (p *pass) isPeoplesText(value *source.Node) bool {
	word := value.Word()
	if !value.Is(source.Ident, source.Member) || p.originOfHTML(value) == fixed {
		return false
	}
	if endsIn(word, "author username comment email bio") || isFieldValue(value.Resolve()) || p.isTypedState(value) ||
		hasWord(value.Text(), "user comment post review") && endsIn(word, "input name text title body content message") {
		return true
	}
	// A server's other fields may be numbers or finished HTML, and a function may have escaped its result.
	return endsIn(word, "name title description message text note notes subject label error query") && !value.Resolve().Is(source.Call) &&
		(&tracer{pass: p, asHTML: true, inBrowser: true}).trace(value) == outside
}

// isFieldValue recognises what was typed into a field of a form.
func isFieldValue(n *source.Node) bool {
	field := n.Child(source.Receiver)
	return n.Is(source.Member) && n.Word() == "value" && !hasWord(field.Text(), "range slider select color html editor source") &&
		(oneOf(field.Word(), "target currentTarget") || oneOf(field.Resolve().Word(), "getElementById querySelector"))
}

// isTypedState recognises React's state whose setter is given the value of a field.
func (p *pass) isTypedState(name *source.Node) bool {
	b := name.Binding()
	return b != nil && b.From.Word() == "useState" && slices.ContainsFunc(p.usesOf(b.Decl.Next().Text()), func(setter *source.Node) bool {
		return setter.Role() == source.Callee && isFieldValue(setter.Parent().Child(source.Arg))
	})
}

// isGatsbyShell recognises the element into which Gatsby puts the page that it rendered.
func isGatsbyShell(attribute *source.Node) bool {
	return entry(attribute.Parent(), "id").Word() == "___gatsby"
}

// offersText recognises a component that renders its children unless it is asked for HTML.
func offersText(attribute, value *source.Node) bool {
	choice := attribute.Enclosing(source.Ternary)
	return choice.Child(source.Cond).Text() == value.Text() && hasWord(opening(choice.Child(source.Else)), "children")
}

// makesSafeHTML reports whether a function's name says that it sanitises or escapes. One that only marks text as safe does neither.
func makesSafeHTML(name string) bool {
	return oneOf(name, "renderToString renderToStaticMarkup") || hasWord(name, "sanitized sanitised sanitizer sanitiser escaped purified") ||
		hasWord(name, "safe clean secure") && hasWord(name, "html markup svg") && !hasWord(name, "mark as trust is") ||
		hasWord(name, "strip") && hasWord(name, "html tags")
}

// isServerRendered recognises a field that a server delivers as finished HTML, such as post.content.rendered.
func isServerRendered(value *source.Node) bool {
	if value = value.Resolve(); value.Is(source.Binary) && oneOf(value.Op(), "|| ??") {
		value = value.Child(source.Left)
	}
	names, _ := chain(value)
	return len(names) > 1 && anyOf(names[:len(names)-1], "rendered")
}
