package tools

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"snapback/runtime/registry"
	"snapback/runtime/risk"
	"snapback/runtime/workspace"
)

type standIn struct {
	facts risk.Facts
	err   error
	asked []risk.Question
}

func (s *standIn) Ask(_ context.Context, q risk.Question) (risk.Facts, error) {
	s.asked = append(s.asked, q)
	return s.facts, s.err
}

func TestOutsideAnswersReachTheReplies(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	ws := workspace.Workspace{Root: t.TempDir(), DataDir: t.TempDir()}
	session := (&registry.Registry{Tools: All, Log: slog.Default()}).Open(registry.Toolsets())
	github := &standIn{err: errors.New("it refused the token")}
	sentry := &standIn{facts: risk.Facts{Sentry: &risk.SentryFacts{RecentErrors: []risk.Failure{{ID: "SHOP-1", LastSeen: time.Now().Add(time.Hour)}}}}}
	docs := &standIn{facts: risk.Facts{Context7: &risk.Context7Facts{Deprecations: []risk.Deprecation{{Library: "react-dom", Symbol: "render"}}}}}
	registry.Shared(&registry.Call{Session: session, Workspace: ws}, func(workspace.Workspace) risk.Sources {
		return risk.Sources{risk.GitHub: github, risk.Sentry: sentry, risk.Context7: docs}
	})
	expect := func(name, arguments string, parts ...string) {
		t.Helper()
		tool, _ := session.Find(name)
		reply := session.Run(t.Context(), tool, ws, []byte(arguments))
		for _, part := range parts {
			if all := reply.Text + string(reply.Structured); !strings.Contains(all, part) {
				t.Errorf("%s lacks %q:\n%s", name, part, all)
			}
		}
	}
	expect("snapback_validate_change", `{"files":[{"path":"a.ts","content":"import {render} from 'react-dom/client';\nimport './b';\nrender();\n"}],
		"context":{"relatedIssues":["#1"]}}`, "findings:1|rec:review|src:local+sentry+context7", `"type":"deprecation"`, `"recentErrors":1`, "github (it refused the token)")
	want := risk.Question{Files: []string{"a.ts"}, Issues: []string{"#1"}, Libraries: []risk.Library{{Name: "react-dom", Symbols: []string{"render"}, Files: []string{"a.ts"}}}}
	if !reflect.DeepEqual(docs.asked[0], want) {
		t.Errorf("asked %+v", docs.asked[0])
	}
	expect("snapback_get_risk_score", `{"files":["a.md"]}`, "- sentry: 25", `{"source":"github","status":"failed"`)
	expect("snapback_get_context", `{"files":["a.ts"],"sources":["sentry"],"depth":"deep"}`, "sources:1|commits:0|errors:1|docs:0|depth:deep", `"context":{"sentry"`)
	if len(docs.asked) != 2 || !sentry.asked[2].Deep {
		t.Errorf("context7 was asked %d times, and sentry %+v", len(docs.asked), sentry.asked)
	}
	expect("snap", `{"task":"t"}`, "status:OK")
	if err := os.WriteFile(filepath.Join(ws.Root, "a.ts"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	expect("snapback_suggest_rollback", `{}`, `"errorsSince":1`)
}
