package detectors

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/detect/mask"
	"snapback/runtime/check/source"
)

// maxSetting is the length of the longest string that is taken for a setting.
const maxSetting = 400

// settingName returns the name that a string is the value, or the fallback value, of.
func settingName(n *source.Node) string {
	parent := n.Parent()
	switch {
	case parent.Is(source.Binary) && n.Role() == source.Right && oneOf(parent.Op(), "|| ?? or"):
		name, read := settingName(parent), parent.Child(source.Left).Word()
		if name == "" || credentialIn(read) > credentialIn(name) {
			return read
		}
		return name
	case parent.Is(source.Call) && parent.Nth(source.Arg, 1) == n && oneOf(parent.Called(), "os.getenv os.environ.get os.environ.setdefault"):
		return parent.Child(source.Arg).Word()
	case parent.Is(source.Call) && parent.Nth(source.Arg, 1) == n && oneOf(parent.Called(), "jsonwebtoken.sign jsonwebtoken.verify jwt.encode jwt.decode"):
		return "the signing secret"
	case oneOf(parent.Syntax(), "default_parameter typed_default_parameter required_parameter") && n.Role() == source.Value:
		return parent.First().Word()
	case parent.Is(source.Cast), parent.Is(source.Call) && parent.Child(source.Callee).Text() == "[]byte":
		return settingName(parent)
	}
	return n.Target().Word()
}

// credential is how surely a name holds one.
type credential int

const (
	noCredential credential = iota
	// maybeCredential is a token or a key, which are also words of parsers and tables.
	maybeCredential
	surelyCredential
)

func credentialIn(name string) credential {
	words := wordsOf(name)
	if len(words) == 0 || strings.Contains(name, "::") || strings.Contains(name, "/") { // It names a type or a route.
		return noCredential
	}
	last, first := words[len(words)-1], words[:len(words)-1]
	before := strings.Join(first[max(len(first)-1, 0):], "")
	switch {
	case anyOf(first, "public publishable site example sample fake dummy mock test"):
		return noCredential
	case last == "token" && oneOf(before, "sentinel verification page next continuation cursor sync idempotency cancel cancellation"):
		return noCredential
	case anyOf(first, "reset forgot change confirm invalid incorrect wrong missing show hide enter err error no bad weak is has use "+
		"require required label type field param header prop attr env event action update set get create delete with option"):
		return noCredential
	case name == "pass", oneOf(last, "password passwd passphrase secret secretkey"), last == "key" && oneOf(before, "secret signing encryption"),
		oneOf(last, "pass pwd") && anyOf(first, "db admin user root smtp mysql redis"):
		return surelyCredential
	case oneOf(last, "token apikey authorization"), last == "key" && oneOf(before, "api access private auth license master stripe openai"):
		return maybeCredential
	}
	return noCredential
}

// isLabel reports whether a value names or describes a credential instead of being one.
func isLabel(name, value string) bool {
	if len(value) < 4 || strings.ContainsAny(value[:1], "$%{<[/.@:#-^\\*") || strings.Contains(value, "://") || strings.Contains(value, "{") ||
		strings.Count(value, ".") > 1 ||
		strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return true
	}
	words, named := wordsOf(value), wordsOf(name)
	// It repeats its name, as a table's or a path's does, or is a setting's key.
	if bare := strings.TrimSuffix(value, "s"); len(named) > 1 && bare != value && strings.HasSuffix(strings.Join(named, ""), bare) ||
		len(named) > 2 && len(bare) > 8 && strings.HasSuffix(strings.Join(named, ""), bare) ||
		strings.HasPrefix(value, "v1/") || strings.Contains(value, ".") && (endsIn(value, "key secret password token") || strings.HasPrefix(value, "keystore.")) {
		return true
	}
	if strings.ContainsAny(value, "0123456789!@#") {
		// A version may be part of a type's name, or of a constant that repeats its own.
		return countDigits(value) == 1 && (len(value) > 1 && value[0] == 'V' && countDigits(value[1:2]) == 1 && len(words) > 2 ||
			len(value) > 8 && len(name) > len(value) && strings.HasSuffix(strings.ToLower(name), value))
	}
	if anyOf(words, "my super top very dev default supersecret") && !isConstantName(value) {
		return false
	}
	return startsUpper(value) || strings.ContainsAny(value, "./:=") || len(words) == 0 ||
		anyOf(words, "string str text none null undefined true false required optional hidden redacted masked unknown empty") ||
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(named, word) || oneOf(word, "password pass pwd passwd") })
}

var addressWithPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z][a-z0-9+]*://[\w.-]*:([^\s@/]+)@([\w.-]+)`)
})

func writtenCredentials(p *pass) {
	if inFolder(p.Path, "locale locales i18n lang translations") {
		return
	}
	listed := map[string]int{}
	for _, n := range p.All(source.String) {
		value, ok := n.Literal()
		if !ok || len(value) < 3 || len(value) > maxSetting {
			continue
		}
		name := settingName(n)
		if strings.Contains(value, "://") && !isHint(n) {
			p.passwordInAddress(n, value)
		}
		kind := credentialIn(name)
		// Alone, "pass" is a password only beside a user.
		if kind == noCredential || name == "pass" && entry(n.Parent().Parent(), "user username") == nil || isStandIn(value) ||
			strings.Contains(value, "EXAMPLE") || isHashOrAddress(value) || isHint(n) || isTabulated(n) || isMessage(n) {
			continue
		}
		secret := strings.TrimPrefix(value, "Bearer ")
		isRandom := mask.IsSecret("", secret) || len(secret) >= 8 && countDigits(secret) >= 3 ||
			len(secret) >= 16 && len(wordsOf(secret)) == 1 && hasWord(name, "api")
		if !isLabel(name, secret) && (isRandom || kind == surelyCredential) || mask.IsSecret("", secret) && !strings.Contains(secret, " ") ||
			kind == surelyCredential && isStockPassword(n, name) {
			isDummy := mentions(secret, "dummy irrelevant unused ignored notused not-used not_used not-a- not_available notasecret asdf ****") || oneOf(secret, "test anon@ anonymous anonymous@ public changeit") || hasWord(secret, "fake mock example") ||
				strings.Trim(secret, secret[:1]+"-") == ""
			isDummy = isDummy || kind == maybeCredential && mentions(secret, "0123456789012")
			p.reportOrNote(!isSample(p.Path) && !isDummy && !isInStandIn(n) && !p.isPublicKey(n, kind) && !p.isKnownDefault(n, name), n, "A credential is written in the code, as %s", name)
			// A library that lists logins ships them, as for a test network. The first two findings are enough for that.
			listed[name]++
			p.suitsLibrary(isShippedLogin(name, secret) || listed[name] > 2)
		}
	}
}

// isShippedLogin recognises what a library ships for all to use: a word that anyone could guess.
// A key that signs or encrypts is a fault even then.
func isShippedLogin(name, secret string) bool {
	const longestWord = 15
	isWord := len(secret) <= longestWord && strings.Trim(strings.TrimRight(secret, "0123456789"), "abcdefghijklmnopqrstuvwxyz_-") == ""
	signs := hasWord(name, "jwt signing session encryption secret secretkey")
	return isWord && !signs
}

// isHashOrAddress knows what looks random and is no secret: a password's hash, a URN, a template of URLs, a pattern and an Ethereum address.
func isHashOrAddress(value string) bool {
	const addressLength = 42
	return strings.HasPrefix(value, "$2") && strings.Count(value, "$") == 3 || strings.HasPrefix(value, "$argon2") || strings.HasPrefix(value, "urn:") ||
		strings.Contains(value, "://") && strings.Contains(value, "/$") || strings.Contains(value, "(?") || strings.HasPrefix(value, "0x") && len(value) == addressLength
}

// isMessage recognises errors.password = "short", which says what is wrong with a field.
func isMessage(n *source.Node) bool {
	return endsIn(n.Target().Child(source.Receiver).Word(), "error errors errs messages labels")
}

// isInStandIn reports whether n is in a class or function that is named as a stand-in for tests.
func isInStandIn(n *source.Node) bool {
	return hasWord(n.Enclosing(source.Class).Word()+" "+nameOf(n.Enclosing(source.Func)).Word(), "dummy fake mock mocked stub example examples")
}

var publicRemark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:is|are|to be) (?:public|visible)\b|\bpublic (?:api )?(?:key|token)\b|\bdummy (?:password|key|secret|token)\b`)
})

func callsItPublic(comment string) bool {
	return publicRemark().MatchString(prose(comment)) && !hasWord(comment, "not never no t secret private")
}

// reportingServices take events from a program's users, with a key that is shipped to them.
const reportingServices = "posthog sentry mixpanel amplitude bugsnag telemetry ga"

// isKnownDefault recognises a value that is documented or filed as a default, the login that
// another product is installed with, and a value that is only set outside production.
func (p *pass) isKnownDefault(n *source.Node, name string) bool {
	if p.isArgued(n, harmlessWords) || p.isRemarked(n.Span(), callsItPublic) || inFolder(p.Path, "defaults") || strings.Contains(p.Path, ".default.") || n.Word() == "guest" {
		return true
	}
	// An installed program's OAuth client is shipped with its secret.
	if hasWord(name, "client") && strings.Contains(p.Text, "urn:ietf:wg:oauth:2.0:oob") {
		return true
	}
	isAppKey := hasWord(name, "api apikey apisecret client consumer")
	if settings := n.Parent().Parent(); settings.Is(source.Object) {
		// A program's own key to a service, which it registers as a setting that its users can replace.
		if user := settings.Parent(); settings.Role() == source.Arg && (isAppKey || n.Word() == "admin") &&
			hasWord(user.Child(source.Callee).Text(), "config settings") && hasWord(user.Word(), "add default defaults register") {
			return true
		}
		name += " " + settings.Target().Word() + " " + nameOf(n.Enclosing(source.Func)).Word()
	}
	if isLocalLogin(n) {
		return true
	}
	branch := n.Enclosing(source.If)
	return hasWord(name, "default defaults") && oneOf(n.Word(), "admin root development") ||
		branch.Child(source.Body).Contains(n) && outsideProduction().MatchString(opening(branch.Child(source.Cond)))
}

// isLocalLogin recognises a plain word as the default of a parameter, beside a default host that is this machine.
func isLocalLogin(n *source.Node) bool {
	param := n.Parent()
	return param.Role() == source.Param && countDigits(n.Word()) == 0 && slices.ContainsFunc(param.Parent().List(source.Param), func(other *source.Node) bool {
		return mentions(other.Child(source.Value).Word(), "localhost 127.0.0.1")
	})
}

var outsideProduction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`!==? *["']prod|[^!=]===? *["'](?:dev|test)`)
})

// isPublicKey recognises a key that its service issues for browsers, by its prefix or by the settings beside it.
func (p *pass) isPublicKey(n *source.Node, kind credential) bool {
	name, settings := settingName(n), n.Parent().Parent()
	// These services also have keys to the account, and an extractor may read the project's own database.
	isShipped := hasWord(name, reportingServices) && kind == maybeCredential && !hasWord(name, "auth personal private") ||
		isExtractor(p.Path) && !hasWord(name, "db database") && entry(settings, "host database dbname") == nil
	if prefix, _, _ := strings.Cut(n.Word(), "_"); oneOf(prefix, "pk phc") || isShipped {
		return true
	}
	return kind == maybeCredential && n.Target().Word() == "apiKey" && settings.Is(source.Object) &&
		(entry(settings, "authDomain messagingSenderId") != nil || entry(settings, "appId") != nil && entry(settings, "indexName") != nil)
}

func (p *pass) passwordInAddress(n *source.Node, address string) {
	parts := addressWithPassword().FindStringSubmatch(address)
	if parts != nil && !isLabel("secret", parts[1]) && !isStandIn(parts[1]) {
		isLocal := !strings.Contains(parts[2], ".") || parts[2] == "127.0.0.1"
		// A long list of addresses is data to match against, and not a setting.
		isListed := n.Parent().Is(source.Array, source.Object) && len(items(n.Parent())) > 5
		p.reportOrNote(!isLocal && !isListed && !strings.Contains(parts[2], "sentry") && !isSample(p.Path), n, "A password is written in an address")
	}
}

// isStockPassword recognises a word such as "secret", which is mostly a label, in a place where it can only be the credential.
func isStockPassword(n *source.Node, name string) bool {
	if !oneOf(n.Word(), "secret password pass admin root dev postgres mysql secretkey secret-key jwtsecret") {
		return false
	}
	if parent := n.Parent(); parent.Is(source.Binary) {
		return hasWord(parent.Child(source.Left).Text(), "env environ getenv")
	} else if parent.Is(source.Call) {
		return true
	}
	echoesName := strings.Join(wordsOf(n.Word()), "") == strings.Join(wordsOf(name), "")
	if !echoesName && (hasWord(name, "jwt signing session db database admin root mysql postgres redis smtp") || n.Target().Is(source.Member, source.Index) || n.Word() == "dev") {
		return true
	}
	// A table of field names gives the user a label too.
	user, isWritten := entry(n.Parent().Parent(), "user username").Literal()
	return isWritten && oneOf(user, "root admin postgres mysql sa")
}

// isTabulated recognises a table of data, or one that maps many names to a few words, such as their groups.
func isTabulated(value *source.Node) bool {
	table := value.Parent().Parent()
	return table.Is(source.Object) && (isData(table) || strings.Count(opening(table), value.Text()) > 3)
}

func countDigits(text string) (count int) {
	for _, r := range text {
		if '0' <= r && r <= '9' {
			count++
		}
	}
	return count
}
