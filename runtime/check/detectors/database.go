package detectors

import (
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
)

func databaseDetectors() []Detector {
	return []Detector{{
		ID: "unchecked-db-result", Name: "Unchecked database write", Severity: finding.Warning, Category: Correctness, Languages: allLanguages(),
		Description: "A write's failure cannot be noticed: its promise is not awaited, or the error that it returns is dropped. " +
			"A call that raises on failure passes.",
		Suggestion: "Await the call, and handle the error that it returns.",
		run:        uncheckedWrites,
	}, {
		ID: "n-plus-one-query", Name: "Query for each item", Severity: finding.Warning, Category: Quality, Languages: allLanguages(),
		Description: "A loop reads from a database once for each of its items. Batches and loops over fixed lists pass; " +
			"writes and HTTP requests are info.",
		Suggestion: "Fetch all the rows in one query, with IN or a join.",
		run:        queriesInLoops,
	}, {
		ID: "unbounded-query", Name: "Query without a limit", Severity: finding.Info, Category: Quality, Languages: scripts(),
		Description: "findMany, findAll or getMany on a database has no limit and no paging.",
		Suggestion:  "Add a limit, and page through the rest.",
		run:         unboundedQueries,
	}}
}

// effect is what a query does.
type effect int

const (
	reads effect = iota + 1
	writes
	defines
	// builds is a part of a query, which is not sent yet.
	builds
)

// query is a call that reaches a database.
type query struct {
	call
	effect effect
	// sql is nil for the methods of an ORM.
	sql *text
}

const (
	// promisingClients return a promise from every query.
	promisingClients = "@prisma/client pg mysql2/promise mongodb mongoose knex sequelize typeorm kysely @supabase/supabase-js asyncpg motor aiosqlite"
	otherClients     = "drizzle-orm sqlalchemy pymongo supabase gorm.io/gorm database/sql github.com/jmoiron/sqlx github.com/jackc/pgx go.mongodb.org"
	databaseNames    = "db prisma knex supabase database repo repository mongo orm"
)

func (p *pass) queries() []query {
	if p.allQueries != nil {
		return p.allQueries
	}
	p.allQueries = []query{}
	for _, c := range p.calls() {
		q := query{call: c, sql: sqlOf(c)}
		if q.sql != nil {
			q.effect = sqlEffect(q.sql.fixed)
		} else if !c.arg(0).Is(source.Func) { // That is an array's find.
			q.effect = p.methodEffect(c)
		}
		if q.effect != 0 {
			p.allQueries = append(p.allQueries, q)
		}
	}
	return p.allQueries
}

func sqlEffect(sql string) effect {
	switch words := wordsOf(sql[:min(len(sql), 100)]); {
	case !sqlStatement().MatchString(sql):
		return builds
	case len(words) > 0 && oneOf(words[0], "insert update delete replace"),
		len(words) > 0 && words[0] == "with" && hasWord(sql, "insert update delete"):
		return writes
	case len(words) > 0 && oneOf(words[0], "create drop alter truncate"):
		return defines
	}
	return reads
}

func (p *pass) methodEffect(c call) effect {
	switch {
	case c.receiver() == nil, c.word == "query" && p.Language.IsJS() && c.arg(1) == nil: // It may be any statement.
	case c.word == "get" && c.arg(0).Is(source.String), c.word == "Count" && c.arg(0) == nil: // It reads a dictionary or a counter.
	case c.word == "destroy" && c.arg(0) == nil: // It closes the connection.
	case c.word == "findFirst" && (c.arg(0).Is(source.Func) || c.arg(1).Is(source.Func)): // It searches a list.
	case oneOf(c.word, "findUnique findUniqueOrThrow findFirst findFirstOrThrow findMany findByPk findOneBy countDocuments find_one FindOne"):
		return reads
	case oneOf(c.word, "insertOne insertMany updateOne updateMany deleteOne deleteMany createMany findByIdAndUpdate findByIdAndDelete "+
		"findOneAndUpdate bulkCreate insert_one insert_many update_one update_many delete_one delete_many InsertOne UpdateOne DeleteOne"):
		return writes
	case oneOf(c.word, "findOne findById findAll getMany") && (c.Parent().Is(source.Await) || p.onDatabase(c)):
		return reads
	case p.Language.IsJS() && isModelRead(c):
		return reads
	case oneOf(c.word, "find query select count get filter filter_by First Find Take Count") && p.onDatabase(c):
		return reads
	case oneOf(c.word, "insert update delete upsert create save destroy Create Save Update Updates Delete Exec ExecContext Commit") && p.onDatabase(c):
		return writes
	}
	return 0
}

// isModelRead recognises, by its shape, a read from a model that is imported from anywhere: await Order.find({…}).
func isModelRead(c call) bool {
	model, user := c.receiver(), outermost(c.Node).Parent()
	if !model.Is(source.Ident) || !startsUpper(model.Text()) || isConstantName(model.Text()) || c.arg(0) != nil && !c.arg(0).Is(source.Object) {
		return false
	}
	return oneOf(c.word, "find count findOne findAll") && (user.Is(source.Await) || user.Is(source.Return, source.Func) && c.Enclosing(source.Func).IsAsync())
}

// onDatabase reports whether the receiver of a method with a common name is a database, a table or a model.
func (p *pass) onDatabase(c call) bool {
	if within(c.name, promisingClients) || within(c.name, otherClients) {
		// In Go, a field of a client is something else.
		return strings.HasSuffix(c.name, "()."+c.word) || p.Language != source.Go && strings.Contains(c.name, "()")
	}
	names, root := chain(c.receiver())
	if p.Language.IsJS() && c.word == "delete" && strings.Contains(p.Text, c.receiver().Word()+": Map<") {
		return false
	}
	if p.Language.IsJS() && c.word == "delete" && c.arg(0).Is(source.Self) {
		return false
	}
	if made := c.receiver().Resolve(); made.Is(source.Array, source.Object) || oneOf(made.Word(), "Map Set WeakMap dict") {
		return false
	}
	if p.Language == source.Python {
		return len(names) > 1 && oneOf(names[0], "objects query") && startsUpper(names[1]) ||
			anyOf(names, "session db") && startsUpper(c.arg(0).Text()) &&
				(c.word == "query" || c.word == "get" && c.arg(1) != nil && !c.arg(1).Is(source.Pair) && !isConstantName(c.arg(0).Word()))
	}
	if c.word == "get" || c.word == "filter" {
		return false
	}
	isModel := len(names) == 1 && startsUpper(names[0]) && hasWord(root.Qualified(), "model models entity entities")
	return isModel || slices.ContainsFunc(names, func(name string) bool { return endsIn(name, databaseNames) })
}

// outermost returns the whole of a.b().c(), given a.b().
func outermost(n *source.Node) *source.Node {
	for n.Role() == source.Receiver && n.Parent().Is(source.Member) || n.Role() == source.Callee {
		n = n.Parent()
	}
	return n
}

func uncheckedWrites(p *pass) {
	for _, q := range p.queries() {
		if q.effect == reads || q.effect == builds {
			continue
		}
		whole := outermost(q.Node)
		names, _ := chain(whole)
		isAwaited := whole.Parent().Is(source.Await) && whole.Parent().IsStatement()
		switch {
		case p.Language == source.Go:
			// A repository's own method, and the rest of gorm's chains, may return nothing.
			if whole == q.Node && q.IsStatement() && (q.sql != nil || within(q.name, otherClients) || p.isGormWrite(q)) && q.word != "MustExec" {
				// Clearing away what may not be there is allowed to fail.
				p.reportOrNote(q.sql == nil || !strings.EqualFold(strings.Fields(q.sql.fixed + " .")[0], "drop"), q.Node, "The error from %s is dropped", q.word)
			}
		case isAwaited && (anyOf(names, "supabase") || within(q.name, "@supabase/supabase-js")) && p.Language.IsJS() && !anyOf(names, "throwOnError"):
			p.report(q.Node, "Supabase returns the error of %s instead of throwing it, and the result is dropped", q.word)
		case whole.IsStatement() && p.isPromise(q) && !anyOf(names, "then catch run subscribe on") && !takesCallback(whole):
			p.report(q.Node, "%s is not awaited, so its failure is lost and it may not run at all", q.word)
		case (isAwaited || whole.IsStatement()) && q.sql == nil && hasWord(q.word, "update delete"):
			p.note(q.Node, "The result of %s is dropped, so it goes unnoticed if nothing matched", q.word)
		case isAwaited && q.word == "insert" && p.Language.IsJS():
			p.note(q.Node, "The result of insert is dropped, and some clients report failure only there")
		}
	}
}

// isGormWrite recognises s.db.Create(&row), where the field's type is not followed.
func (p *pass) isGormWrite(q query) bool {
	return oneOf(q.word, "Create Save Delete") && endsIn(q.receiver().Word(), "db orm") && strings.Contains(opening(q.Node), q.word+"(&") && p.importOf("gorm.io/gorm") != nil
}

func takesCallback(c *source.Node) bool {
	return slices.ContainsFunc(c.List(source.Arg), func(arg *source.Node) bool {
		return arg.Resolve().Is(source.Func) || endsIn(arg.Word(), "callback cb done next")
	})
}

// isPromise reports whether a query gives a promise: its library or its shape says so, or the file awaits the same method.
func (p *pass) isPromise(q query) bool {
	names, root := chain(q.receiver())
	if endsIn(q.receiver().Text(), "query builder") {
		return false // It is being put together.
	}
	if p.Language == source.Python && !within(q.name, promisingClients) && !q.Enclosing(source.Func).IsAsync() {
		return false // Nothing can be awaited here, so the client is the synchronous one.
	}
	if within(q.name, promisingClients) || p.Language.IsJS() && anyOf(names, "prisma knex supabase") {
		return true
	}
	// Every driver with a pool, and every one with these methods that is used in an async function, answers later.
	if p.Language.IsJS() && q.sql != nil && oneOf(q.word, "query execute") &&
		(endsIn(q.receiver().Word(), "pool") || q.Enclosing(source.Func).IsAsync() && endsIn(q.receiver().Word(), "db client conn connection sequelize")) {
		return true
	}
	// A store of keys and values, or a save with nothing to save, is usually synchronous.
	isKey := q.arg(0).Is(source.String) || q.word == "delete" && endsIn(q.arg(0).Word(), "key name")
	isRecord := q.arg(0) != nil && (!isKey || q.arg(1).Is(source.Object))
	isMadeHere := root.Binding() != nil && len(root.Binding().Values) > 0 && root.Resolve().Word() != "require"
	if p.Language.IsJS() && q.sql == nil && isRecord && (!isMadeHere || q.Enclosing(source.Func).IsAsync()) && !anyOf(names, "batch bulk") {
		return true
	}
	return slices.ContainsFunc(p.usesOf(q.word), func(use *source.Node) bool {
		callee := use.Parent()
		return callee.Parent().Parent().Is(source.Await) && callee.Text() == q.Child(source.Callee).Text()
	})
}

func queriesInLoops(p *pass) {
	if hasWord(path.Dir(p.Path), "migrations migration alembic seeds seeders") {
		return
	}
	var last *source.Node
	for _, q := range p.queries() {
		if whole := outermost(q.Node); (q.effect == reads || q.effect == writes) && whole != last && p.isSent(q, whole) && p.runsForEachItem(whole) {
			last = whole
			// Queries on different tables or columns cannot be joined into one.
			variesInShape := q.sql != nil && slices.ContainsFunc(q.sql.holes, func(h hole) bool { return !h.isValue() && !isConstantName(h.value.Word()) })
			isRare := q.Enclosing(source.Catch, source.Loop, source.Func).Is(source.Catch)
			isSchema := readsCatalogue(opening(q.Node)) || q.sql != nil && readsCatalogue(q.sql.fixed)
			p.reportOrNote(q.effect == reads && (q.word != "prepare" || oneOf(whole.Word(), "get all")) && !variesInShape && !isRare && !isSchema && !p.acceptsSlowness(q.Node) && !p.isExplainedLoop(q.Node),
				q.Node, "%s queries the database once for each item of the loop", q.word)
		}
	}
	for _, c := range p.calls() {
		if (c.name == "fetch" || oneOf(c.name, "axios.get requests.get httpx.get net/http.Get")) && p.runsForEachItem(c.Node) {
			p.note(c.Node, "%s makes one request for each item of the loop", c.word)
		}
	}
}

// isExplainedLoop reports whether a comment at a query, or at its loop, argues for it.
func (p *pass) isExplainedLoop(query *source.Node) bool {
	loop := query.Enclosing(source.Loop)
	return p.isArgued(statementOf(query), reasonWords) || loop != nil && p.isArgued(loop, reasonWords)
}

// isSent tells a query that runs from a lazy one that only becomes part of another.
func (p *pass) isSent(q query, whole *source.Node) bool {
	if q.sql != nil || !oneOf(q.word, "query filter filter_by select") {
		return true
	}
	names, _ := chain(whole)
	user := whole.Parent()
	if anyOf(names, "objects") && whole.Role() != source.Arg && !user.Is(source.Pair, source.Binary) && whole.Parent().Op() == "" {
		return true // Django's sets are kept to be read.
	}
	return anyOf(names, "first one all get scalar count one_or_none then") && !anyOf(names, "subquery") ||
		user.Is(source.Await, source.Loop, source.Clause) || user.Word() == "list" || p.Language.IsJS() && user.Is(source.Return, source.Func)
}

// runsForEachItem reports whether n is in a loop over data, and uses the loop's item.
func (p *pass) runsForEachItem(n *source.Node) bool {
	loop := n.Enclosing(source.Loop, source.Comprehension, source.Func)
	for loop.Is(source.Loop, source.Comprehension) && !loop.Child(source.Body).Contains(n) {
		loop = loop.Enclosing(source.Loop, source.Comprehension, source.Func)
	}
	var over *source.Node
	switch {
	case loop.Is(source.Func) && loop.Role() == source.Arg && oneOf(loop.Parent().Word(), "map forEach flatMap"):
		over = loop.Parent().Child(source.Callee).Child(source.Receiver)
	case loop.Is(source.Comprehension):
		over = loop.Child(source.Body).Next().Child(source.Right)
	case loop.Is(source.Loop) && loop.Child(source.Right) != nil:
		over = loop.Child(source.Right)
	case loop.Is(source.Loop) && (mentions(loop.Child(source.Cond).Text(), ".length len( .next()")) && !strings.Contains(loop.Syntax(), "while"):
		over = loop.Child(source.Cond)
	case loop.Is(source.Loop) && isIndexed(loop.Child(source.Cond), n):
		return true
	default:
		return false
	}
	header := p.Text[loop.Span().Start:max(loop.Span().Start, loop.Child(source.Body).Span().Start)]
	if over.Resolve().Is(source.Array) && len(items(over.Resolve())) > 0 || isConstantName(over.Word()) ||
		hasWord(header+" "+over.Text(), "batch batches chunk chunks chunked batched page pages tables attempt attempts retries") ||
		hasWord(n.Text(), "batch chunk") {
		return false
	}
	return n.Has(func(inner *source.Node) bool {
		b := inner.Binding()
		return b != nil && loop.Contains(b.Decl) && !n.Contains(b.Decl) || b != nil && b.Over != nil && b.Over == over
	})
}

// isIndexed reports whether a condition is i < list.length or i < len(list), and n uses list[i].
func isIndexed(cond, n *source.Node) bool {
	return cond.Op() == "<" && oneOf(cond.Child(source.Right).Word(), "length len") && n.Has(func(inner *source.Node) bool {
		return inner.Is(source.Index) && inner.Child(source.Subscript).Text() == cond.Child(source.Left).Text()
	})
}

func unboundedQueries(p *pass) {
	for _, q := range p.queries() {
		names, _ := chain(outermost(q.Node))
		if oneOf(q.word, "findMany findAll getMany") && q.lacks("take limit first cursor pageSize perPage") && !anyOf(names, "take limit paginate") {
			p.note(q.Node, "%s has no limit, so it loads every matching row", q.word)
		}
	}
}
