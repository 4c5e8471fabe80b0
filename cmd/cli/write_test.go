package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"snapback/clients"
	"snapback/cmd/ui"
	"snapback/writer"
)

// askedContext leaves it to a function to say whether it has ended.
type askedContext struct {
	context.Context
	err func() error
}

func (c askedContext) Err() error { return c.err() }

func TestCommitThatStopsHalfwaySaysHowToTakeItBack(t *testing.T) {
	home := t.TempDir()
	first, second := filepath.Join(home, "a.json"), filepath.Join(home, "b.json")
	create := func(path string) writer.Change {
		return writer.Change{Target: writer.Target{Path: path}, After: writer.Content{Data: []byte("{}"), Exists: true}}
	}
	// Another program's write costs the second file a round, and the signal comes in between.
	ctx := askedContext{t.Context(), func() error {
		if _, err := os.Stat(first); err == nil {
			return context.Canceled
		}
		return os.WriteFile(second, []byte("[]"), 0o600)
	}}
	var said strings.Builder
	app := &App{Streams: &ui.Streams{Err: &said}, Env: clients.Env{Home: home}}
	done, err := app.commit(ctx, writeFlags{yes: true}, "test", []writer.Change{create(first), create(second)})
	if want := "Stopped after changing 1 file. To take it back: snap mcp undo " + done.id + "\n"; !errors.Is(err, context.Canceled) || said.String() != want {
		t.Errorf("said %q with the error %v, want %q", said.String(), err, want)
	}
}
