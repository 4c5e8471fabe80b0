package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
	"snapback/runtime/walk"
)

// choice is the files that a request names.
type choice struct {
	files []string
	// named and folders are the files and the folders that were given by name. named is sorted.
	named, folders []string
	// manifests are the package.json files in the folders.
	manifests []string
	// skipped holds the folders that could not be listed.
	skipped []File
	isWhole bool
}

// names reports whether a file was given by name.
func (c choice) names(file string) bool {
	_, found := slices.BinarySearch(c.named, file)
	return found
}

func (s *Scanner) choose(ctx context.Context, paths []string) (choice, error) {
	var chosen choice
	for _, given := range paths {
		rel, err := s.ws.Rel(given)
		if err != nil {
			return choice{}, err
		}
		info, err := s.root.Stat(rel)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return choice{}, fmt.Errorf("%s does not exist in the workspace %s", given, s.ws.Root)
		case err != nil:
			return choice{}, fmt.Errorf("cannot check %s: %w", given, err)
		case rel == ".":
			chosen.isWhole = true
		case info.IsDir():
			chosen.folders = append(chosen.folders, rel)
		default:
			chosen.named = append(chosen.named, rel)
		}
	}
	slices.Sort(chosen.named)
	chosen.files = slices.Clone(chosen.named)
	if chosen.isWhole || len(chosen.folders) > 0 {
		listing, err := walk.Tree(ctx, s.ws, chosen.folders...)
		if err != nil {
			return choice{}, err
		}
		s.collect(&chosen, listing.Top, chosen.isWhole)
	}
	slices.Sort(chosen.files)
	chosen.files = slices.Compact(chosen.files)
	return chosen, nil
}

// collect adds the source files of dir, if it is wanted, and of the wanted folders within it.
func (s *Scanner) collect(chosen *choice, dir *walk.Dir, wanted bool) {
	wanted = wanted || slices.Contains(chosen.folders, dir.Path)
	if wanted && dir.Err != nil {
		chosen.skipped = append(chosen.skipped, File{Path: dir.Path, Status: Skipped, Note: notChecked(dir.Err)})
	}
	for _, entry := range dir.Entries {
		path := walk.Join(dir.Path, entry.Name)
		switch {
		case entry.Dir != nil:
			s.collect(chosen, entry.Dir, wanted && !layout.HoldsOthersCode(path))
		case !wanted || entry.Excluded || !entry.Mode.IsRegular():
		case source.MayImport(path) && !s.config.ignore.Cover(path):
			chosen.files = append(chosen.files, path)
		case isManifest(path) && !layout.IsFixture(path):
			chosen.manifests = append(chosen.manifests, path)
		}
	}
}
