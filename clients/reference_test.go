package clients_test

import (
	"slices"
	"testing"

	"snapback/clients"
)

func TestWorkspaceFolderIsTheSameAloneAndInText(t *testing.T) {
	alone, inText := clients.References(clients.WorkspaceFolder), clients.References(clients.WorkspaceFolder+"/src")
	if len(alone) != 1 || !slices.Equal(alone, inText) {
		t.Errorf("alone it is %v, and in text %v", alone, inText)
	}
}
