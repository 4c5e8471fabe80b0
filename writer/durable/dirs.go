package durable

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
)

// MakeDirs creates dir and its missing parents, and returns those that it made,
// also when it fails. What root makes in another user's folder belongs to that user.
func MakeDirs(dir string, mode fs.FileMode) ([]string, error) {
	if info, err := os.Stat(dir); err == nil {
		if !info.IsDir() {
			return nil, &fs.PathError{Op: "mkdir", Path: dir, Err: syscall.ENOTDIR}
		}
		return nil, nil
	}
	parent := filepath.Dir(dir)
	if parent == dir {
		return nil, &fs.PathError{Op: "mkdir", Path: dir, Err: fs.ErrNotExist}
	}
	made, err := MakeDirs(parent, mode)
	if err != nil {
		return made, err
	}
	if err := os.Mkdir(dir, mode); errors.Is(err, fs.ErrExist) {
		return made, nil // Another process was quicker.
	} else if err != nil {
		return made, err
	}
	if heir := heirOf(parent); heir != nil {
		_ = os.Lchown(dir, heir.UID, heir.GID) // Some file systems have no owners.
	}
	return append(made, dir), nil
}

// RemoveEmpty removes those of dirs that hold nothing, or only each other.
func RemoveEmpty(dirs []string) {
	for _, dir := range slices.Backward(slices.Sorted(slices.Values(dirs))) {
		_ = syscall.Rmdir(dir)
	}
}

// SyncDir makes the names in dir durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a directory.
	}
	handle, err := os.OpenFile(dir, os.O_RDONLY|unpolled, 0)
	if err != nil {
		return err
	}
	err = handle.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // Nor can some network and FUSE file systems.
	}
	return errors.Join(err, handle.Close())
}

// SyncDirs syncs folders side by side, each once.
func SyncDirs(dirs []string) error {
	var mu sync.Mutex
	var failure error
	var crowdedOut []string
	Each(slices.Compact(slices.Sorted(slices.Values(dirs))), func(dir string) {
		if err := SyncDir(dir); err != nil {
			mu.Lock()
			defer mu.Unlock()
			if errors.Is(err, syscall.EMFILE) {
				crowdedOut = append(crowdedOut, dir)
			} else {
				failure = cmp.Or(failure, err)
			}
		}
	})
	// Under a low limit on open files there may still be room for one at a time.
	for _, dir := range crowdedOut {
		failure = cmp.Or(failure, SyncDir(dir))
	}
	return failure
}
