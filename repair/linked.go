package repair

import (
	"slices"

	"snapback/clients"
	"snapback/detect"
)

// mendForAll mends a file for each client that a link leads to it, short of what would give another of them an error.
func (x *Examiner) mendForAll(f *planFile, readers []*detect.Config, before state) state {
	if slices.ContainsFunc(readers, isRead) {
		readers = slices.DeleteFunc(slices.Clone(readers), func(reader *detect.Config) bool { return !isRead(reader) })
	}
	if len(readers) == 1 {
		return x.mendFile(f, readers[0], before)
	}
	faultsIn := func(s state) (all []Finding) {
		for _, reader := range readers {
			x.mendFile(f, reader, s)
			all = append(all, f.findings...)
		}
		return all
	}
	found, now := faultsIn(before), before
	left := found
	for _, reader := range readers {
		mended := x.mendFile(f, reader, now)
		faults := faultsIn(mended)
		if !slices.ContainsFunc(faults, func(fault Finding) bool {
			return fault.Client != reader.Client && fault.Severity == Error && !slices.ContainsFunc(left, fault.isLike)
		}) {
			now, left = mended, faults
		}
	}
	left = slices.Clone(left)
	for _, faults := range [][]Finding{found, left} {
		for i, fault := range faults {
			if fault.Fixable && slices.ContainsFunc(left, fault.isLike) {
				faults[i].Fixable, faults[i].Fix = false, "another assistant reads this file through a link, and needs it as it is; give each its own file"
			}
		}
	}
	f.findings, f.left = found, left
	return now
}

func isRead(config *detect.Config) bool { return config.Role != clients.Unread }

func (f Finding) isLike(other Finding) bool {
	return f.Client == other.Client && f.Code == other.Code && f.Server == other.Server
}
