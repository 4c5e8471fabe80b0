//go:build unix

package writer

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A link stands in for a bind mount, or for other capitals on a disk that ignores them.
func TestOneFolderUnderTwoNamesIsLockedOnce(t *testing.T) {
	dir, alias := t.TempDir(), filepath.Join(t.TempDir(), "alias")
	if err := os.Symlink(dir, alias); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	run := &transaction{writes: []*write{{place: filepath.Join(dir, "a")}, {place: filepath.Join(dir, "b")}, {place: filepath.Join(alias, "c")}}}
	run.lockFolders(ctx)
	if len(run.with(pending)) != 3 || len(run.locks) != 1 {
		t.Errorf("%d of 3 files are pending, under %d locks", len(run.with(pending)), len(run.locks))
	}
	if second, err := tryLockFolder(dir); second != nil || err != nil {
		t.Errorf("another run got %v, %v", second, err)
	}
	_, _ = run.finish()
}
