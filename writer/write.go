package writer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"snapback/writer/doc"
	"snapback/writer/durable"
)

type state uint8

const (
	pending state = iota
	needless
	failed
	done
)

// write is the changing of one file, through the steps plan, begin, send, sync and replace.
type write struct {
	// place is the file's path with links followed.
	place   string
	target  Target
	results []*Result
	state   state

	lock          *clientLock
	before, after Content
	existing      fs.FileInfo
	staged        *durable.Staged
}

func (w *write) dir() string { return filepath.Dir(w.place) }

func (w *write) add(result *Result) {
	w.results = append(w.results, result)
	if result.LockDir {
		w.target = result.Target
	}
}

// release gives up what a round holds.
func (w *write) release() {
	w.staged.Discard()
	w.lock.release()
	w.staged, w.lock = nil, nil
}

func (w *write) fail(err error) {
	w.release()
	w.state = failed
	for _, result := range w.results {
		if result.Err == nil {
			result.Err = explain(err)
		}
	}
}

// plan takes the client's lock, reads the file again, and works out what it is to hold.
func (w *write) plan(ctx context.Context) {
	var err error
	if w.target.LockDir {
		w.lock, err = takeClientLock(ctx, w.target.Path)
	}
	if err == nil {
		w.before, w.existing, err = readAgain(w.place, w.results[0].Before)
	}
	if err != nil {
		w.fail(err)
		return
	}
	w.after = w.before
	for _, result := range w.results {
		if result.Err == nil {
			result.Err = result.rebase(w.after)
		}
		if result.Err == nil {
			w.after = result.After
			w.after.mode = result.mode()
		}
	}
	switch {
	case w.after.Equal(w.before) && (!w.after.Exists || w.after.mode == w.before.mode):
		durable.Clear(w.place)
		w.release()
		w.state = needless
	case w.before.isReadOnly():
		w.fail(ErrReadOnly)
	case len(w.after.Data) > doc.MaxSize:
		w.fail(ErrTooLarge)
	}
}

// rebase makes the change start from now.
func (c *Change) rebase(now Content) error {
	if !now.Equal(c.Before) {
		if c.Replan == nil {
			return ErrChanged
		}
		after, err := c.Replan(now)
		if err != nil {
			return err
		}
		c.After = after
	}
	c.Before = now
	c.keepLink()
	return nil
}

// keepLink empties a file in place of removing it, if that would leave its link dangling.
func (c *Change) keepLink() {
	if !c.After.Exists && isLink(c.Path) {
		c.After = blank(c.Syntax)
	}
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// blank returns a valid file that says nothing.
func blank(syntax doc.Syntax) Content {
	if syntax == doc.JSON {
		return Content{Data: []byte("{}\n"), Exists: true}
	}
	return Content{Exists: true}
}

func (w *write) begin() {
	if !w.after.Exists {
		return
	}
	options := durable.Options{Mode: w.after.mode, Locked: true}
	if w.existing != nil {
		options.Owner = durable.OwnerOf(w.existing)
	}
	var err error
	if w.staged, err = durable.Begin(w.place, options, w.after.Data); err != nil && !errors.Is(err, durable.ErrOwner) {
		w.fail(err)
	}
}

func (w *write) send() { w.staged.Send() }

func (w *write) sync() {
	if w.staged == nil {
		return
	}
	if err := w.staged.Sync(); err != nil {
		w.fail(err)
	}
}

// replace puts the new contents in place, unless the file has changed again, which leaves the write pending.
func (w *write) replace() {
	defer w.release()
	if !w.lock.occupy() {
		return
	}
	now, info, err := readAgain(w.place, w.before)
	if err == nil {
		if !now.Equal(w.before) || now.mode != w.before.mode || info != nil && !isUntouched(w.place, info) {
			return
		}
		err = w.put()
	}
	if err != nil {
		w.fail(err)
		return
	}
	w.state = done
	for _, result := range w.results {
		result.Changed = result.Err == nil && result.Differs()
	}
}

// isUntouched closes the gap that comparing a large file leaves.
func isUntouched(place string, read fs.FileInfo) bool {
	info, err := os.Lstat(place)
	return err == nil && os.SameFile(info, read) && info.Size() == read.Size() && info.ModTime().Equal(read.ModTime())
}

func (w *write) put() error {
	if !w.after.Exists {
		durable.Clear(w.place)
		return os.Remove(w.place)
	}
	if w.staged != nil && (w.existing == nil || !durable.HasOtherNames(w.existing)) {
		// A file that is mounted into a container cannot be renamed over.
		if err := w.staged.Replace(); !errors.Is(err, syscall.EBUSY) {
			return err
		}
	}
	w.staged.Discard() // It has shown that there is room, and now makes that room.
	return durable.Overwrite(w.place, w.before.Data, w.after.Data, w.after.mode)
}

// saved returns what the history keeps of this write, given the folders that its run made.
func (w *write) saved(made []string) savedFile {
	file := savedFile{target: w.target, place: w.place, before: w.before, after: w.after}
	for _, dir := range made {
		if rest, ok := strings.CutPrefix(w.place, dir); ok && strings.HasPrefix(rest, string(filepath.Separator)) {
			file.folders = append(file.folders, dir)
		}
	}
	return file
}
