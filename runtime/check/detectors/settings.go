package detectors

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

func settingDetectors() []Detector {
	return []Detector{{
		ID: "insecure-defaults", Name: "Insecure setting", Severity: finding.Error, Category: Security, Languages: allLanguages(),
		Description: "Certificate checks are switched off, a broken cipher is used, a password is hashed with MD5 or SHA-1, " +
			"or a password, secret or key is written in the code. A mode that an option asks for, a documented default, " +
			"a key that is issued to be shipped and an algorithm that a protocol prescribes are info. So is, in a folder's scan, a published library's guessable login.",
		Suggestion: "Keep certificate checks on, use AES-GCM and a password hash, and read credentials from the environment.",
		run: func(p *pass) {
			tlsChecksOff(p)
			weakCryptography(p)
			writtenCredentials(p)
		},
	}, {
		ID: "placeholder-in-production", Name: "Placeholder left in", Severity: finding.Error, Category: Security, Languages: allLanguages(),
		Description: "A stand-in such as YOUR_API_KEY, changeme or an address at example.com is used as a setting. " +
			"Prose, hints, comparisons and sample folders pass.",
		Suggestion: "Read the real value from configuration, and fail if it is missing.",
		run:        placeholders,
	}}
}

func tlsChecksOff(p *pass) {
	// Code that looks at the certificate itself must first accept any.
	inspects := sync.OnceValue(func() bool {
		return mentions(p.Text, "peercert x509.parse x509.load assert_fingerprint") || inFolder(p.Path, "scan scanner")
	})
	report := func(at *source.Node, name string) {
		isMeant := isAskedFor(at) || hasWord(path.Base(p.Path), "insecure disable") && hasWord(path.Base(p.Path), "tls ssl cert") || p.Language == source.Go && isUndoneOrMutual(at) || isSample(p.Path) || p.isArgued(at, tlsWords) || p.isArgued(statementOf(at), tlsWords) || inspects()
		p.reportOrNote(!isMeant, at, "%s switches off the check of TLS certificates", name)
	}
	for _, kind := range []source.Kind{source.False, source.True, source.String, source.Number, source.Member} {
		for _, value := range p.All(kind) {
			if target := value.Target(); target != nil && p.switchesOffTLS(target, value) {
				report(value.Parent(), target.Word())
			}
		}
	}
	for _, c := range p.calls() {
		if c.name == "ssl._create_unverified_context" {
			report(c.Node, c.word)
		}
	}
}

// isUndoneOrMutual reports whether the next statement drops a setting unless an option asks for it, or peers know each other by their certificates.
func isUndoneOrMutual(setting *source.Node) bool {
	next := statementOf(setting).Next()
	return next.Is(source.If) && hasWord(next.Child(source.Cond).Text(), "insecure") || setting.Parent().Is(source.Object) && entry(setting.Parent(), "ClientAuth") != nil
}

// isAskedFor reports whether the condition, function or variable around a setting says that checks are to be off.
func isAskedFor(setting *source.Node) bool {
	for up := range setting.Ancestors() {
		said := ""
		switch up.Kind() {
		case source.If, source.Ternary:
			if said = up.Child(source.Cond).Text(); oneOf(strings.TrimPrefix(strings.TrimPrefix(said, "not "), "!"), "ssl tls") && !oneOf(said, "ssl tls") && !strings.Contains(opening(up), "ssl =") {
				return true
			}
		case source.Func:
			said = nameOf(up).Word()
			if hasWord(said, "disable") && hasWord(said, "ssl tls https") || up.Child(source.Receiver) != nil && mentions(up.Child(source.Receiver).Text(), "skip insecure") {
				return true
			}
		case source.Pair:
			if up != setting && mentions(up.First().Text(), "insecure unsafe unverified unauthorized skip") {
				return true
			}
		case source.Declare:
			said = up.Child(source.Name).Text()
		case source.Assign:
			if mentions(up.Child(source.Left).Word(), "insecure unsafe unverified") || up != setting && mentions(up.Child(source.Left).Word(), "unauthorized") {
				return true
			}
		case source.Switch:
			if said, _, _ = strings.Cut(opening(up), "\n"); hasWord(said, "ssl tls scheme") {
				return true
			}
		case source.Case:
			said, _, _ = strings.Cut(opening(up), ":")
		case source.Catch:
			return true // It is a second attempt.
		}
		if mentions(said, "secur verif unsafe skip reject signed cert strict ignore trust valid") || up.Is(source.If) && mentions(said, "ssl tls") && mentions(said, "check") ||
			hasWord(said, "dev devel development test tests testing local localhost loopback mode sslmode") {
			return true
		}
	}
	return false
}

func (p *pass) switchesOffTLS(target, value *source.Node) bool {
	setting := value.Parent()
	switch name := target.Word(); name {
	case "rejectUnauthorized", "strictSSL", "verify_ssl", "verify_certs":
		return value.Is(source.False) && !target.Is(source.Ident)
	case "InsecureSkipVerify":
		return value.Is(source.True) && !strings.Contains(p.Text, "VerifyPeerCertificate") && !strings.Contains(p.Text, "VerifyConnection") &&
			setting.Parent().Child(source.Type).Word() != "AcceptOptions" // There it is about a WebSocket's origin.
	case "NODE_TLS_REJECT_UNAUTHORIZED":
		return strings.Trim(value.Text(), `'"`) == "0"
	case "verify":
		const clients = "requests httpx boto3"
		user := setting.Parent()
		return p.Language == source.Python && value.Is(source.False) && (within(target.Child(source.Receiver).Qualified(), clients) ||
			user.Is(source.Call) && (within(user.Called(), clients) || oneOf(user.Word(), "get post put patch delete head request")))
	}
	return value.Is(source.Member) && oneOf(value.Word(), "CERT_NONE _create_unverified_context") && !target.Is(source.Ident) &&
		within(value.Qualified(), "ssl")
}

// protocolName matches protocols and formats that prescribe a weak algorithm. It leaves out the paddings of PKCS 5 and 7, which any program may use.
var protocolName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)cipher.?suite|ntlm|kerberos|snmp|pkcs[ #_]*(?:1|8)|\b(?:scram|sasl|vnc|mschap|htpasswd|ssha|ooxml|cryptoapi|wsse|tkip|bluetooth|hci|msdn|ecma.?376)\b|pwnedpasswords|` +
		`diffie|digest.md5|rtmp|native.?password|pdf.?(?:protect|encrypt|secur|spec|ref)|dek-info`)
})

// standardName leaves out time.RFC3339.
var standardName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[^.]rfc`) })

func weakCryptography(p *pass) {
	// A format or a protocol leaves no choice of cipher.
	isProtocol := sync.OnceValue(func() bool {
		return protocolName().MatchString(p.Path) || protocolName().MatchString(p.Text) || hasWord(path.Base(p.Path), "rc des blowfish") && !strings.HasSuffix(layout.Stem(p.Path), "rc")
	})
	isFree := sync.OnceValue(func() bool { return !isProtocol() && !standardName().MatchString(p.Text) })
	hasAES := sync.OnceValue(func() bool { return mentions(p.Text, "aes") })
	// A provider offers each cipher under its own name, the sound ones too.
	isChosen := func(c call) bool {
		return isFree() && (!hasWord(c.Enclosing(source.Class).Word()+" "+nameOf(c.Enclosing(source.Func)).Word(), "des rc arc blowfish") || !hasAES())
	}
	for _, c := range p.calls() {
		algorithm, _ := c.arg(0).Resolve().Literal()
		switch {
		case oneOf(c.name, "crypto.createCipher crypto.createCipheriv") && hasWord(algorithm, "des rc md bf ecb"):
			p.reportOrNote(isChosen(c), c.Node, "%s is a broken cipher", algorithm)
		case within(c.name, "crypto/des crypto/rc4 Crypto.Cipher Cryptodome.Cipher crypto-js cryptography.hazmat") &&
			hasWord(c.name, "des rc arc blowfish") && oneOf(c.word, "new encrypt NewCipher NewTripleDESCipher ARC4 TripleDES Blowfish"):
			p.reportOrNote(isChosen(c), c.Node, "%s uses a broken cipher", brief(c.Child(source.Callee)))
		case hashesFast(c) && c.arg(0).Has(func(n *source.Node) bool {
			return n.Is(source.Ident, source.Property) && endsIn(n.Text(), "password passwd")
		}):
			p.reportOrNote(!isPrescribed(c.Node) && !isProtocol() && !p.isLoginField(c) && !isExtractor(p.Path), c.Node, "A password is hashed with MD5 or SHA-1, which is quick to guess")
		case p.codeOf(c) != nil && c.name == "eval" && len(textOf(c.arg(0)).holes) == 0:
			p.note(c.Node, "eval is not needed for constant code")
		case within(c.name, "subprocess"):
			if shell, _ := c.option("shell"); shell.Is(source.True) && len(textOf(c.arg(0)).holes) == 0 {
				p.note(c.Node, "A constant command seldom needs shell=True")
			}
		}
	}
}

// isPrescribed reports whether a hash is part of a protocol, or of a class that offers that algorithm by name.
func isPrescribed(hash *source.Node) bool {
	return mentions(hash.Enclosing(source.Class).Word(), "md5 sha1 digest") ||
		hasWord(opening(hash.Enclosing(source.Func)), "nonce realm challenge scramble legacy") ||
		oneOf(hash.Enclosing(source.Case).First().Word(), "md5 sha1")
}

// isLoginField reports whether a hash is a field or a token that a client sends, in the form that the other side demands.
func (p *pass) isLoginField(hash call) bool {
	whole := outermost(hash.Node)
	return (whole.Parent().Is(source.Pair) || endsIn(whole.Target().Word(), "token signature sig auth")) && p.importOf("requests httpx urllib axios got node-fetch") != nil &&
		p.importOf("flask django fastapi sqlalchemy express fastify koa next") == nil && len(p.queries()) == 0
}

func hashesFast(c call) bool {
	if c.name == "crypto.createHash().update" {
		return oneOf(c.receiver().Resolve().Child(source.Arg).Word(), "md5 sha1")
	}
	return oneOf(c.name, "hashlib.md5 hashlib.sha1 crypto/md5.Sum crypto/sha1.Sum md5")
}
