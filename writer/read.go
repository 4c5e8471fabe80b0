package writer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"snapback/writer/doc"
)

// Target is a file to read or change.
type Target struct {
	Path   string     `json:"path"`
	Syntax doc.Syntax `json:"syntax"`
	// Root, if set, is a project folder that links may not lead out of.
	Root string `json:"root,omitempty"`
	// LockDir says that the file's client guards it with a <file>.lock directory.
	LockDir bool `json:"lockDir,omitempty"`
}

// Content is what a file holds. The zero value is no file at all.
type Content struct {
	Data   []byte
	Exists bool

	// mode is set by Read.
	mode fs.FileMode
	// folders go with the file when it is removed, if they are then empty.
	folders []string
}

// Equal reports whether both are absent, or both hold the same bytes.
func (c Content) Equal(other Content) bool {
	return c.Exists == other.Exists && (!c.Exists || bytes.Equal(c.Data, other.Data))
}

// Why a file is not read or not written. Like all of this package's errors about
// one file, they leave it to the caller to name the file.
var (
	ErrDangling   = errors.New("a link leads to something that does not exist")
	ErrOutside    = errors.New("a link leads out of the project")
	ErrNotRegular = errors.New("not a regular file; move it out of the way")
	ErrTooLarge   = fmt.Errorf("larger than %d MiB, the most that snap reads", doc.MaxSize>>20)
	ErrReadOnly   = errors.New("the file is read-only; make it writable and try again")
	ErrChanged    = errors.New("another program changed the file meanwhile; try again")
)

// Read returns a file's contents. A missing file is no error.
func Read(t Target) (Content, error) {
	if t.isPlainlyMissing() {
		return Content{}, nil
	}
	place, err := links{}.resolve(t)
	if err != nil {
		return Content{}, explain(err)
	}
	content, _, err := readAgain(place, Content{})
	return content, explain(err)
}

// isPlainlyMissing spares following the links of the many files that a client could have, and has not.
func (t Target) isPlainlyMissing() bool {
	if t.Root != "" {
		// Most of a project's files are missing along with their folder, which one look shows.
		rest, isBelow := strings.CutPrefix(t.Path, t.Root+string(filepath.Separator))
		top, _, _ := strings.Cut(rest, string(filepath.Separator))
		_, err := os.Lstat(filepath.Join(t.Root, top))
		return isBelow && errors.Is(err, fs.ErrNotExist)
	}
	existing, info := nearest(t.Path)
	return existing != t.Path && info != nil && info.IsDir()
}

// nearest returns path, or else the closest folder above it that is there.
func nearest(path string) (string, fs.FileInfo) {
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Lstat(path); !isMissing(err) || path == filepath.Dir(path) {
			return path, info
		}
	}
}

// links remembers where paths lead, as many of a command's files lie below the same folder.
type links map[string]string

// resolve returns where the file is or would be, with every link followed.
func (l links) resolve(t Target) (string, error) {
	place, err := l.follow(t.Path)
	if err != nil || t.Root == "" {
		return place, err
	}
	root, err := l.follow(t.Root)
	if err != nil {
		return "", err
	}
	if rel, err := filepath.Rel(root, place); err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%w, to %s; replace the link with a file", ErrOutside, place)
	}
	return place, nil
}

// follow is filepath.EvalSymlinks for a path whose last parts may be missing.
func (l links) follow(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	existing, _ := nearest(path)
	if l[existing] == "" {
		l[existing], err = filepath.EvalSymlinks(existing)
	}
	if isMissing(err) {
		to, notLink := os.Readlink(existing)
		if notLink != nil {
			return path, nil //nolint:nilerr // It was removed just now, or its drive is missing.
		}
		return "", fmt.Errorf("%w (%s -> %s); create that, or remove the link", ErrDangling, filepath.Base(existing), to)
	}
	if err != nil {
		if _, cause := os.Stat(existing); errors.Is(cause, syscall.ELOOP) {
			return "", fmt.Errorf("%s is a link that leads round in a circle; remove it", filepath.Base(existing))
		}
	}
	return filepath.Join(l[existing], path[len(existing):]), err
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// readAgain reads the file at place. If that still holds what is known, it shares those bytes.
func readAgain(place string, known Content) (Content, fs.FileInfo, error) {
	// Opening a device can act on it, so look first. O_NONBLOCK covers a pipe put there in between.
	if _, err := regular(os.Lstat(place)); isMissing(err) {
		return Content{}, nil, nil
	} else if err != nil {
		return Content{}, nil, err
	}
	file, err := os.OpenFile(place, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Content{}, nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := regular(file.Stat())
	if err != nil {
		return Content{}, nil, err
	}
	content := Content{Data: known.Data, Exists: true, mode: info.Mode()}
	if known.Exists && info.Size() == int64(len(known.Data)) && startsWith(file, known.Data) {
		return content, info, nil
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(file, doc.MaxSize+1)); err != nil {
		return Content{}, nil, err
	}
	if buffer.Len() > doc.MaxSize {
		return Content{}, nil, ErrTooLarge
	}
	content.Data = buffer.Bytes()[:buffer.Len():buffer.Len()]
	return content, info, nil
}

func regular(info fs.FileInfo, err error) (fs.FileInfo, error) {
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > doc.MaxSize:
		return nil, ErrTooLarge
	}
	return info, nil
}

// startsWith compares piece by piece, so that a large file is not in memory twice.
func startsWith(file io.ReaderAt, want []byte) bool {
	piece := make([]byte, min(len(want), 128<<10))
	for at := 0; at < len(want); at += len(piece) {
		n, _ := file.ReadAt(piece, int64(at))
		if !bytes.Equal(piece[:n], want[at:min(at+len(piece), len(want))]) {
			return false
		}
	}
	return true
}

// explain words a system error for a user: without the names of temporary files, and with the next step.
func explain(err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	switch {
	case !ok:
		return err
	case errno == syscall.ENOSPC || errno == syscall.EDQUOT:
		return fmt.Errorf("the disk is full (%w); free some space and try again", errno)
	case errno == syscall.EFBIG:
		return fmt.Errorf("%w for this disk or for `ulimit -f`", errno)
	case errno == syscall.ENOTDIR:
		return fmt.Errorf("a file stands where a folder is needed (%w); move it out of the way", errno)
	case errors.Is(errno, fs.ErrPermission):
		return fmt.Errorf("%w; check the owner and mode of the file and of its folder", errno)
	}
	return errno
}
