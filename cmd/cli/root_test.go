package cli

import (
	"strings"
	"testing"
)

func TestOnlyTheNamedCommandIsBuilt(t *testing.T) {
	all := newRoot(&App{}, nil)
	mcp, _, _ := all.Find([]string{"mcp"})
	for _, cmd := range append(all.Commands(), mcp.Commands()...) {
		args := strings.Fields(cmd.CommandPath())[1:]
		built, _, err := newRoot(&App{}, args).Find(args)
		if err != nil || built.CommandPath() != cmd.CommandPath() || len(built.Parent().Commands()) != 1 {
			t.Errorf("%s is not built alone: %v", cmd.CommandPath(), err)
		}
	}
}
