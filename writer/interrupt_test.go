package writer

import (
	"context"
	"testing"
)

// endsWhen is a context that counts as cancelled once a condition holds.
type endsWhen struct {
	context.Context
	holds func() bool
}

func (c endsWhen) Err() error {
	if c.holds() {
		return context.Canceled
	}
	return nil
}

func TestSignalAfterTheLastReplacementIsNoFailure(t *testing.T) {
	h := newHome(t)
	h.write("a.json", "old")
	late := endsWhen{t.Context(), func() bool { return h.read("a.json") == "new" }}
	h.must(firstError(h.Commit(late, "test", []Change{h.change("a.json", "new")})))
	h.expect("a.json", "new")
}
