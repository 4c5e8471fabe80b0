package detectors

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/source"
)

var standIn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:bearer )?(?:[a-z]{2,4}[-_]){0,2}[<\[]?(?:your[-_ ]?(?:\w+[-_ ])*(?:api[-_ ]?key|key|token|secret|password|id|here)|` +
		`(?:insert|put|add|enter)[-_]\w+[-_]here|change[-_]?(?:me|this)(?:[-_]\w+)*|replace(?:[-_]?(?:me|this)|[-_]with[-\w]+))[>\]!]?$|^[sp]k[-_](?:test_|live_)?x{3,}$`)
})

func isStandIn(value string) bool {
	return strings.Trim(value, "xX-") == "" && len(value) >= 3 && value[0] != '-' ||
		mentions(value, "your here change replace xxx") && standIn().MatchString(value)
}

var standInHost = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:[a-z+]+://)?(?:[^\s/@]+@)?(?:[\w-]+\.)*(?:example\.(?:com|org|net)|your-?(?:domain|site|company|app|api|server)\.\w+)(?:[:/]\S*)?$`)
})

// isHint reports whether a string is shown to people as an example, or only compared with.
func isHint(n *source.Node) bool {
	if n.IsStatement() || n.Role() == source.Name {
		return true
	}
	for up := range n.Ancestors() {
		switch {
		case up.Is(source.Func, source.Block):
			return false
		case up.Is(source.Hole), up.Syntax() == "ambient_declaration", up.Is(source.Binary) && oneOf(up.Op(), "== === != !== in"), up.Is(source.Case), up.Syntax() == "literal_type":
			return true
		case up.Is(source.Pair, source.Declare, source.Assign) && hasWord(up.First().Word(),
			"example examples placeholder placeholders hint help description sample demo dummy fake mock label template templates usage preview test"):
			return true
		}
	}
	return false
}

// isOnlyABase reports whether a variable serves only to parse relative addresses, as in new URL(path, base).pathname.
func (p *pass) isOnlyABase(name string) bool {
	uses := p.usesOf(name)
	return len(uses) > 1 && !mentions(p.Text, "fetch( axios") && !slices.ContainsFunc(uses[1:], func(use *source.Node) bool {
		return use.Parent().Word() != "URL" || use.Parent().Nth(source.Arg, 1) != use
	})
}

// spellsName recognises REPLACE_WITH_NAME_ID = "replace-with-name".
func spellsName(value, name string) bool {
	return strings.HasPrefix(value, "replace-with") && strings.HasPrefix(name, strings.ToUpper(strings.ReplaceAll(value, "-", "_"))+"_")
}

func placeholders(p *pass) {
	if isSample(p.Path) {
		return
	}
	for _, n := range p.All(source.String) {
		value := n.Pieces()[0]
		if len(value) > maxSetting || !mentions(value, "example. your here change replace xxx") || isHint(n) {
			continue
		}
		name, user := settingName(n), n.Parent()
		isArg := n.Role() == source.Arg
		switch {
		case isStandIn(value) && strings.Trim(value, "xX-") == "":
			if credentialIn(name) != noCredential {
				p.report(n, "%s is set to a placeholder", name)
			}
		case isStandIn(value):
			isUsed := credentialIn(name) != noCredential || endsIn(name, "key id url host dsn user") || isArg && (user.IsNew() || startsUpper(user.Word())) ||
				user.Is(source.Declare, source.Assign) && !isStandIn(name) && !hasWord(name, "default sentinel marker unset")
			isUsed = isUsed && !n.Enclosing(source.Catch, source.Func).Is(source.Catch) // There it marks that the real value is missing.
			p.reportOrNote(isUsed && !spellsName(value, name) && !strings.Contains(value, " ") || strings.HasPrefix(value, "Bearer "), n, "%q is a placeholder", value)
		case standInHost().MatchString(value):
			isFetched := isArg && user.Child(source.Arg) == n && (user.Called() == "fetch" || within(user.Called(), "axios requests httpx net/http got ky"))
			isAddress := endsIn(name, "url uri endpoint host hostname domain base webhook server origin dsn api") && n.Enclosing(source.Array) == nil ||
				isConstantName(name) && endsIn(name, "email sender from")
			// A bare example.com is also the usual default for a site's own name.
			isService := isConstantName(name) && !user.Is(source.Pair) || user.Is(source.Declare) && n.Enclosing(source.Func, source.Class) == nil ||
				hasWord(name+" "+value, "api endpoint webhook base baseurl your yourdomain smtp db")
			p.reportOrNote(isFetched || isAddress && isService && !p.isOnlyABase(name), n, "The address is a placeholder, and reaches no real service")
		}
	}
}
