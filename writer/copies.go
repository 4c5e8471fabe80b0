package writer

import (
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// afterSuffix turns a change's id, which names the version before it, into that of the version it left.
const afterSuffix = ".after"

// Copy is a saved version of a file.
type Copy struct {
	// ID is what `snap mcp restore FILE ID` takes.
	ID   string
	Time time.Time
	Size int
	// Target is the file as it was described when the copy was saved.
	Target Target
	// Command made the change that this copy is from; it is empty for one saved by Keep.
	Command string
	// After says that the copy is what Command left, rather than what it found.
	After bool

	record *record
	file   fileRecord
}

// Read returns the saved bytes, after checking them.
func (c Copy) Read() ([]byte, error) {
	content, err := c.Content()
	return content.Data, err
}

// Content is like Read, for a version that may be no file at all.
func (c Copy) Content() (Content, error) {
	if c.After {
		return c.record.after(c.file)
	}
	return c.record.before(c.file)
}

// Restore plans to put the copy into the file at path, whatever that holds by then.
func (c Copy) Restore(path string) (Change, error) {
	target := c.Target
	if !slices.Contains(namesOf(target.Path), path) {
		target.Path = path
	}
	data, err := c.Read()
	if err != nil {
		return Change{}, err
	}
	now, err := Read(target)
	saved, mode := Content{Data: data, Exists: true}, c.file.Before.Mode
	madePrivate := false
	if c.After {
		mode = c.file.After.Mode
		madePrivate = c.file.Before.Exists && c.file.Before.Mode != mode
	}
	return Change{
		Target: target, Before: now, After: saved,
		// What was kept from other users must not come back readable by them.
		Private: mode == 0o600 && (madePrivate || !now.Exists),
		Replan:  func(Content) (Content, error) { return saved, nil },
	}, err
}

func (c Copy) fingerprint() fingerprint {
	if c.After {
		return c.file.After.fingerprint
	}
	return c.file.Before.fingerprint
}

// Copies returns the distinct saved versions of a file, newest first.
func (h *History) Copies(path string) ([]Copy, error) {
	copies, err := h.Versions(path)
	seen := map[fingerprint]bool{{}: true} // No file at all is not a copy.
	return slices.DeleteFunc(copies, func(c Copy) bool {
		repeated := seen[c.fingerprint()]
		seen[c.fingerprint()] = true
		return repeated
	}), err
}

// FindCopy returns the saved version of a file that an id, or the start of one, names.
func (h *History) FindCopy(path, id string) (Copy, error) {
	copies, err := h.Versions(path)
	if err != nil {
		return Copy{}, err
	}
	prefix, after := strings.CutSuffix(id, afterSuffix)
	copies = slices.DeleteFunc(copies, func(c Copy) bool { return c.After != after })
	found, err := pick(copies, prefix, func(c Copy) string { return c.record.ID })
	if err == nil && !found.fingerprint().Exists {
		err = fmt.Errorf("there was no such file at %s", found.ID)
	}
	return found, err
}

// ErrUnknownID means that nothing in the history has an id.
var ErrUnknownID = errors.New("nothing in the history has the id")

// pick returns the one item whose id starts with prefix.
func pick[T any](items []T, prefix string, idOf func(T) string) (T, error) {
	var found T
	var ids []string
	for _, item := range items {
		if prefix != "" && strings.HasPrefix(idOf(item), strings.ToLower(prefix)) {
			found, ids = item, append(ids, idOf(item))
		}
	}
	switch len(ids) {
	case 0:
		return found, fmt.Errorf("%w %q", ErrUnknownID, prefix)
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("%q is the start of several ids: %s", prefix, strings.Join(ids, ", "))
}

// Versions returns, newest first, what each record holds of a file: after, then before.
func (h *History) Versions(path string) ([]Copy, error) {
	var paths []string
	records, err := h.records(func(name string) bool {
		if paths == nil {
			paths = namesOf(path)
		}
		return mentions(h.headerLine(name), paths)
	})
	var copies []Copy
	for _, r := range records {
		for _, file := range r.Files {
			if !slices.Contains(paths, file.Path) && !slices.Contains(paths, file.Place) {
				continue
			}
			before := Copy{ID: r.ID, Time: r.Time, Size: file.Before.Size, Target: file.Target, Command: r.Command, record: r, file: file}
			if filepath.Ext(r.path) == changeSuffix {
				after := before
				after.ID, after.Size, after.After = r.ID+afterSuffix, file.After.Size, true
				copies = append(copies, after)
			}
			copies = append(copies, before)
		}
	}
	return copies, err
}

func namesOf(path string) []string {
	if place, err := (links{}).follow(path); err == nil && place != path {
		return []string{path, place}
	}
	return []string{path}
}

func (h *History) headerLine(name string) []byte {
	if line, ok := h.headers.Load(name); ok {
		return line.([]byte)
	}
	line, err := readHeaderLine(filepath.Join(h.dir, name))
	if err == nil {
		h.headers.Store(name, line)
	}
	return line
}

// Predecessor returns what a file held before our newest change that produced exactly data.
// A change that only reversed an earlier one is passed over, so that adding a, adding b,
// removing b and removing a ends at the original. If that was no file at all, committing
// it also removes the folders that were made for the file, where they are empty.
func (h *History) Predecessor(path string, data []byte) (Content, bool) {
	copies, err := h.Versions(path)
	if err != nil || len(copies) == 0 {
		return Content{}, false
	}
	want := fingerprintOf(Content{Data: data, Exists: true})
	var found *Copy
	reversed := false
	for _, c := range copies {
		switch {
		case !c.After || c.file.Before.fingerprint == c.file.After.fingerprint:
		case c.file.After.fingerprint == want && (found == nil || reversed):
			found, reversed = &c, false
		case found != nil && c.file.Before.fingerprint == want && c.file.After.fingerprint == found.file.Before.fingerprint:
			reversed = true
		}
	}
	if found == nil {
		return Content{}, false
	}
	content, err := found.record.before(found.file)
	return content, err == nil
}

// Keep saves a healthy version of a file as a Copy, unless it is the newest one already.
// It is no change to undo, and has bounds of its own.
func (h *History) Keep(t Target, data []byte) error {
	content := Content{Data: data, Exists: true}
	copies, err := h.Copies(t.Path)
	if err != nil || len(copies) > 0 && copies[0].fingerprint().describes(content) {
		return err
	}
	place, err := links{}.resolve(t)
	if err != nil {
		return explain(err)
	}
	suffix := fmt.Sprintf("-%08x%s", crc32.ChecksumIEEE([]byte(place)), keptSuffix)
	d := h.newDraft(header{}, suffix)
	if err := d.save([]savedFile{{target: t, place: place, before: content}}); err != nil {
		return fmt.Errorf("cannot save to the history in %s: %w", h.dir, explain(err))
	}
	// An older copy of the same bytes is only taking up room now.
	if i := slices.IndexFunc(copies, func(c Copy) bool { return c.fingerprint().describes(content) }); i >= 0 {
		if path := copies[i].record.path; filepath.Ext(path) == keptSuffix {
			h.remove(filepath.Base(path))
		}
	}
	d.prune(suffix, h.keptEach)
	d.prune(keptSuffix, h.kept)
	return nil
}
