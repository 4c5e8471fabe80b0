// Package durable replaces files so that a crash leaves either the old or the
// new contents, never a mixture. Everything that snap stores goes through it.
//
// WriteFile does the whole job for one file. For many, Begin each, Send each,
// Sync each, Replace each, then SyncDirs once, so that they share their waits for the disk.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Owner is the user and group of a file.
type Owner struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

// Options say what a staged file is like.
type Options struct {
	Mode fs.FileMode
	// Owner is nil for a new file. That belongs to whoever makes it, except that
	// what root makes in another user's folder belongs to that user.
	Owner *Owner
	// Locked says that the caller keeps other writers away. The temporary file then
	// has a fixed name, so the next write clears what a killed one left behind.
	Locked bool
}

// unpolled means nothing to a file or a folder, but spares the four calls in which package os sets and clears it.
const unpolled = syscall.O_NONBLOCK

// ErrOwner means that this user may not give a file to the owner asked for.
var ErrOwner = errors.New("cannot keep the file's owner")

// WriteFile replaces path with data, and returns once both are on disk.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	staged, err := Stage(path, Options{Mode: mode}, data)
	if err != nil {
		return err
	}
	if err := staged.Replace(); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// Staged is new contents, beside the file that they will replace.
type Staged struct {
	temp, path string
	// file is open until it has been synced.
	file *os.File
}

// Stage writes the parts to a temporary file beside path, and syncs it. A failure leaves nothing.
func Stage(path string, options Options, parts ...[]byte) (*Staged, error) {
	staged, err := Begin(path, options, parts...)
	if err == nil {
		err = staged.Sync()
	}
	if err != nil {
		return nil, err
	}
	return staged, nil
}

// Begin is the first half of Stage, and Sync the second.
func Begin(path string, options Options, parts ...[]byte) (*Staged, error) {
	temp, err := createTemp(path, options.Locked)
	if err != nil {
		return nil, err
	}
	staged := &Staged{temp: temp.Name(), path: path, file: temp}
	if err := fill(temp, path, options, parts); err != nil {
		staged.Discard()
		return nil, err
	}
	return staged, nil
}

// Send starts the contents on their way to the disk, without waiting. A nil Staged has none.
func (s *Staged) Send() {
	if s != nil {
		startWriting(s.file)
	}
}

// Sync returns once the contents are on disk. A failure discards them.
func (s *Staged) Sync() error {
	err := errors.Join(s.file.Sync(), s.file.Close())
	if s.file = nil; err != nil {
		s.Discard()
	}
	return err
}

func createTemp(path string, locked bool) (*os.File, error) {
	if !locked {
		return os.CreateTemp(filepath.Dir(path), tempPrefix(path)+"*")
	}
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL | unpolled
	temp, err := os.OpenFile(lockedTemp(path), flags, 0o600)
	if errors.Is(err, fs.ErrExist) {
		Clear(path)
		return os.OpenFile(lockedTemp(path), flags, 0o600)
	}
	return temp, err
}

// tempPrefix keeps the name of a temporary file within the usual limit of 255 bytes.
func tempPrefix(path string) string {
	name := []rune(filepath.Base(path))
	return "." + string(name[max(0, len(name)-56):]) + ".snap-"
}

func lockedTemp(path string) string { return filepath.Join(filepath.Dir(path), tempPrefix(path)+"new") }

// Clear removes what a Locked write of path left behind when it was killed.
func Clear(path string) { _ = os.Remove(lockedTemp(path)) }

func fill(temp *os.File, path string, options Options, parts [][]byte) error {
	if options.Owner == nil {
		if heir := heirOf(filepath.Dir(path)); heir != nil {
			_ = temp.Chown(heir.UID, heir.GID) // Some file systems have no owners.
		}
	} else if err := takeOver(temp, path, *options.Owner); err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := temp.Write(part); err != nil {
			return err
		}
	}
	if err := temp.Chmod(options.Mode); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// Replace puts the staged contents in place. Its folder must then be synced. A failure discards them.
func (s *Staged) Replace() error {
	err := rename(s.temp, s.path)
	if err != nil {
		s.Discard()
	}
	s.temp = ""
	return err
}

// Discard removes the staged contents. A nil or replaced Staged has none.
func (s *Staged) Discard() {
	if s != nil && s.temp != "" {
		_ = s.file.Close()
		_ = os.Remove(s.temp)
	}
}

// Overwrite changes a file that holds old in place, for one that a rename would
// cut off from its other names, its mount or its owner. It is not atomic, so the
// caller must have saved old. A failed write is taken back.
func Overwrite(path string, old, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err = setMode(file, mode); err == nil {
		if err = rewrite(file, data); err != nil {
			_ = rewrite(file, old)
		}
	}
	return errors.Join(err, file.Close())
}

// setMode asks for no change that is not needed, as only a file's owner may make one.
func setMode(file *os.File, mode fs.FileMode) error {
	info, err := file.Stat()
	if err != nil || info.Mode() == mode {
		return err
	}
	return file.Chmod(mode)
}

func rewrite(file *os.File, data []byte) error {
	_, err := file.WriteAt(data, 0)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Sync())
}
