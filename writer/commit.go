package writer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"snapback/writer/durable"
)

// maxRounds bounds how often a file is planned again because a program that takes no lock wrote to it.
const maxRounds = 8

// Commit makes the changes and records them as one entry, whose id it returns ("" if
// nothing changed). command is shown in the history, and must hold no secret.
//
// Results are in the order of changes, and one file's failure does not stop the others.
// err is a failure of the whole run, such as a history that cannot be written.
//
// At every instant each file is wholly old or wholly new, and the old bytes of
// every new one are on disk in the history. Only a file that cannot be replaced
// is written in place; see [durable.Overwrite].
func (h *History) Commit(ctx context.Context, command string, changes []Change) (id string, results []Result, err error) {
	return (&transaction{history: h, head: header{Command: command}}).run(ctx, changes)
}

func (t *transaction) run(ctx context.Context, changes []Change) (string, []Result, error) {
	results := make([]Result, len(changes))
	for i, change := range changes {
		results[i].Change = change
	}
	t.results, t.writes = results, groupByPlace(results)
	t.lockFolders(ctx)
	err := t.writeAll(ctx)
	for _, w := range t.with(pending) {
		w.fail(err)
	}
	id, finishErr := t.finish()
	return id, results, errors.Join(err, finishErr)
}

// transaction is one Commit under way.
type transaction struct {
	history *History
	head    header
	// together says that one file's failure stops those that are not yet replaced.
	together bool
	results  []Result
	writes   []*write
	// locks are by folder.
	locks map[string]*os.File
	// made are the folders that this run created.
	made []string
	// record is the history's entry, once there is one.
	record *draft
}

// groupByPlace makes one write of the changes that links lead to one file, and sorts
// them by folder: with one order of locking, two runs cannot each wait for the other.
func groupByPlace(results []Result) []*write {
	var writes []*write
	known := links{}
	for i := range results {
		result := &results[i]
		if !result.Differs() && !result.mayHaveLeftovers() {
			continue
		}
		place, err := known.resolve(result.Target)
		if err != nil {
			result.Err = explain(err)
			continue
		}
		at := slices.IndexFunc(writes, func(w *write) bool { return w.place == place })
		if at < 0 {
			at, writes = len(writes), append(writes, &write{place: place, target: result.Target})
		}
		writes[at].add(result)
	}
	slices.SortStableFunc(writes, func(a, b *write) int { return strings.Compare(a.dir(), b.dir()) })
	return writes
}

func (t *transaction) with(states ...state) []*write {
	return slices.DeleteFunc(slices.Clone(t.writes), func(w *write) bool { return !slices.Contains(states, w.state) })
}

func (t *transaction) lockFolders(ctx context.Context) {
	t.locks = map[string]*os.File{}
	for _, w := range t.writes {
		if t.locks[w.dir()] != nil {
			continue
		}
		err := await(ctx, snapPatience, func() (bool, error) {
			made, err := durable.MakeDirs(w.dir(), w.target.folderMode())
			t.made = append(t.made, made...)
			if err != nil {
				return false, err
			}
			lock, err := tryLockFolder(w.dir())
			if lock != nil {
				t.locks[w.dir()] = lock
			}
			return lock != nil || err == nil && t.holds(w.dir()), err
		})
		if err != nil {
			w.fail(err)
		}
	}
}

// holds reports whether this run has locked a folder under another spelling, or through another mount.
func (t *transaction) holds(dir string) bool {
	info, err := os.Stat(dir)
	for locked := range t.locks {
		if other, otherErr := os.Stat(locked); err == nil && otherErr == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

func (t *transaction) writeAll(ctx context.Context) error {
	for range maxRounds {
		for _, w := range t.with(pending) {
			w.plan(ctx)
		}
		t.holdBack()
		if err := ctx.Err(); err != nil || len(t.with(pending)) == 0 {
			return err
		}
		if err := t.stage(); err != nil {
			return fmt.Errorf("cannot save to the history in %s: %w", t.history.dir, explain(err))
		}
		t.holdBack()
		t.replaceAll()
		if len(t.with(pending)) == 0 {
			return nil // A signal that came meanwhile is too late to stop anything.
		}
	}
	for _, w := range t.with(pending) {
		w.fail(ErrChanged)
	}
	return nil
}

// replaceAll makes new files side by side. Those that exist take turns, as two names may be one file.
func (t *transaction) replaceAll() {
	var fresh []*write
	for _, w := range t.with(pending) {
		if w.existing == nil {
			fresh = append(fresh, w)
		} else {
			w.replace()
		}
	}
	durable.Each(fresh, (*write).replace)
}

// holdBack gives up the pending files if they go together with one that has failed.
func (t *transaction) holdBack() {
	if t.together && slices.ContainsFunc(t.results, Result.hasFailed) {
		for _, w := range t.with(pending) {
			w.fail(ErrHeldBack)
		}
	}
}

// stage puts the history's entry, and the new contents beside each file, on disk side by side.
func (t *transaction) stage() error {
	if t.record == nil {
		t.record = t.history.newDraft(t.head, changeSuffix)
	}
	files := t.files(pending, done)
	var group errgroup.Group
	group.Go(func() error { return t.record.save(files) })
	// Files that are all written before any is synced share the disk's writes of their folders and inodes.
	for batch := range slices.Chunk(t.with(pending), durable.Parallel) {
		durable.Each(batch, (*write).begin)
		durable.Each(batch, (*write).send)
		durable.Each(batch, (*write).sync)
	}
	err := group.Wait()
	if err != nil && len(t.with(pending, done)) < len(files) {
		// The file that did not fit on the disk may be why the entry did not either.
		err = t.record.save(t.files(pending, done))
	}
	return err
}

func (t *transaction) files(states ...state) []savedFile {
	writes := t.with(states...)
	files := make([]savedFile, 0, len(writes))
	for _, w := range writes {
		files = append(files, w.saved(t.made))
	}
	return files
}

// finish makes the replacements durable, trims the entry to those that were made, and unlocks.
func (t *transaction) finish() (id string, err error) {
	var dirs, spare []string
	for _, w := range t.with(done) {
		dirs = append(dirs, w.dir())
	}
	for _, dir := range t.made {
		dirs = append(dirs, filepath.Dir(dir))
	}
	if written := len(t.with(done)); written > 0 {
		id = t.record.ID
		if err = durable.SyncDirs(dirs); err != nil {
			err = fmt.Errorf("the files were changed, but may not survive a power cut: %w", explain(err))
		}
	}
	if t.record != nil {
		t.record.settle(t.files(done))
	}
	for _, w := range t.writes {
		if w.state != failed && !w.after.Exists {
			spare = append(spare, w.after.folders...)
		}
	}
	if len(t.with(done)) < len(t.writes) {
		spare = append(spare, t.made...)
	}
	durable.RemoveEmpty(spare)
	for _, lock := range t.locks {
		_ = lock.Close()
	}
	return id, err
}
