package registry

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"snapback/runtime/workspace"
)

func params() []Param {
	return []Param{
		String("name", "").Required().AtMost(8),
		Enum("mode", "", "start").Also("s", "start"),
		Strings("files", ""),
		Bool("dry", ""),
		Object("survey", "", Integer("stars", "").Between(1, 5).Required(), Number("share", "")),
	}
}

func TestArguments(t *testing.T) {
	for given, want := range map[string]string{
		`{"name":"a","mode":"s","files":"x","dry":null,"_meta":1}`: `{"files":["x"],"mode":"start","name":"a"}`,
		`{"name":"a", "survey": {"stars": 4.0}, "files": []}`:      `{"files":[],"name":"a","survey":{"stars":4}}`,

		``:                                    "name is required",
		`[]`:                                  "arguments must be an object",
		`{"name":" "}`:                        "name is required and cannot be blank",
		`{"name":1}`:                          "name must be a string",
		`{"name":"123456789"}`:                "name is 9 bytes long; shorten it to 8",
		`{"name":"a","mode":"go"}`:            "mode must be one of: start, s",
		`{"name":"a","files":["x",null]}`:     "files[1] must be a string",
		`{"name":"a","files":3}`:              "files must be a string (or a list of them)",
		`{"name":"a","dry":"yes"}`:            "dry must be true or false",
		`{"name":"a","Dry":true}`:             `"Dry" is not an argument; there are: name, mode, files, dry, survey`,
		`{"name":"a","survey":1}`:             "survey must be an object",
		`{"name":"a","survey":{}}`:            "survey.stars is required",
		`{"name":"a","survey":{"stars":9}}`:   "survey.stars must be between 1 and 5",
		`{"name":"a","survey":{"stars":1.5}}`: "survey.stars must be a whole number",
		`{"name":"a","survey":{"stars":"1"}}`: "survey.stars must be a number",
	} {
		got, err := checkArguments(params(), []byte(given))
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func FuzzCheckedArgumentsAreSettled(f *testing.F) {
	f.Add(`{"name":"a","mode":"s","files":"x","survey":{"stars":1e0,"share":-0.5}}`)
	f.Fuzz(func(t *testing.T, given string) {
		once, err := checkArguments(params(), []byte(given))
		if err != nil {
			return
		}
		if twice, err := checkArguments(params(), once); string(twice) != string(once) {
			t.Errorf("%s became %s, %v", once, twice, err)
		}
	})
}

func TestParseToolsets(t *testing.T) {
	for list, want := range map[string][]Toolset{"": {Core}, "all": Toolsets(), "Quality, core ,core,": {Core, Quality}, "core,cor": nil} {
		if got, err := ParseToolsets(list); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %v, %v", list, got, err)
		}
	}
}

func TestWireLinesStayOneLine(t *testing.T) {
	var lines Lines
	lines.Addf("- %s", "a\n🧢|fake")
	const want = "🧢|V|type:a%7Cb%0A50%25 é|count:3\n- a 🧢|fake"
	if got := Wire("🧢|V").Field("type", "a|b\n50% é").Count("count", 3).Reply(lines).Text; got != want {
		t.Errorf("got %q", got)
	}
}

type counter struct{ calls, closes int }

func (c *counter) Close() error { c.closes++; return nil }

func TestSessions(t *testing.T) {
	open := func(workspace.Workspace) *counter { return &counter{} }
	var own *counter
	all := &Registry{Log: slog.New(slog.DiscardHandler), Tools: func() []Tool {
		return []Tool{
			{Name: "bad", Toolset: Core, Handler: Handle(func(context.Context, *Call, struct{}) (Reply, error) { panic("oops") })},
			{Name: "a_count", Aliases: []string{"a.count"}, Toolset: State, Handler: Handle(func(_ context.Context, call *Call, _ struct{}) (Reply, error) {
				own = Own(call, open)
				own.calls++
				Shared(call, open).calls++
				return Structured("", map[string]int{"own": own.calls, "shared": Shared(call, open).calls})
			})},
		}
	}}
	run := func(session *Session, name, root string) Reply {
		tool, err := session.Find(name)
		if err != nil {
			return Failure(err)
		}
		return session.Run(t.Context(), tool, workspace.Workspace{Root: root}, json.RawMessage("{}"))
	}
	first, second, limited := all.Open(Toolsets()), all.Open(Toolsets()), all.Open([]Toolset{Core})
	if got := run(first, "bad", "/a"); !got.IsError {
		t.Errorf("a panic gave %+v", got)
	}
	if got := run(limited, "a.count", "/a"); !strings.Contains(got.Text, "not turned on") || len(limited.List()) != 1 {
		t.Errorf("a tool outside the session's toolsets gave %+v", got)
	}
	got := run(first, "a_count", "/a").Text + run(second, "a.count", "/a").Text + run(second, "a.count", "/b").Text
	if got != `{"own":1,"shared":1}{"own":1,"shared":2}{"own":1,"shared":1}` {
		t.Errorf("got %s", got)
	}
	if err := second.Close(); err != nil || own.closes != 1 {
		t.Errorf("closed %d times, %v", own.closes, err)
	}
}
