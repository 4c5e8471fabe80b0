package durable

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
)

func TestFoldersAreSyncedWithOneDescriptorToSpare(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	root := t.TempDir()
	var dirs []string
	for i := range 200 {
		made, err := MakeDirs(filepath.Join(root, strconv.Itoa(i)), 0o700)
		if dirs = append(dirs, made...); err != nil {
			t.Fatal(err)
		}
	}
	lowestFree, err := os.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	var was syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &was); err != nil {
		t.Fatal(err)
	}
	tight := syscall.Rlimit{Cur: uint64(lowestFree.Fd()) + 1, Max: was.Max}
	_ = lowestFree.Close()
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &tight); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &was) }()
	if err := SyncDirs(dirs); err != nil {
		t.Error(err)
	}
	if SyncDirs(append(dirs, filepath.Join(root, "missing"))) == nil {
		t.Error("a folder that cannot be opened went unreported")
	}
}
