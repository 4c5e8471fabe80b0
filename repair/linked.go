package repair

import (
	"bytes"
	"os"
	"slices"

	"snapback/clients"
	"snapback/detect"
)

// mendForAll mends a file for the examined clients that links lead to it, short of what would harm any client that reads it.
func (x *Examiner) mendForAll(f *planFile, examined []*detect.Config, before state) state {
	if len(examined) == 1 {
		if alone := x.mendFile(f, examined[0], before); bytes.Equal(alone.Data, before.Data) || len(x.readersOf(examined)) == 1 {
			return alone
		}
	}
	shared := sharedFile{x, f, x.readersOf(examined)}
	found, now := shared.faultsIn(before), before
	left := found
	// What suits this machine is not for a project's file.
	inProject := slices.ContainsFunc(shared.readers, func(reader *detect.Config) bool { return reader.InProject })
	for _, reader := range examined {
		if inProject && !reader.InProject {
			continue
		}
		mended := x.mendFile(f, reader, now)
		faults := shared.faultsIn(mended)
		isNewError := func(fault Finding) bool {
			return fault.Client != reader.Client && fault.Severity == Error && !slices.ContainsFunc(left, fault.isLike)
		}
		if !slices.ContainsFunc(faults, isNewError) && !shared.losesServer(reader, now, mended) {
			now, left = mended, faults
		}
	}
	f.findings, f.left = toReport(found, left, examined), toReport(left, left, examined)
	return now
}

// readersOf adds to some configs of one file those of other clients that are links to it, examined or not.
func (x *Examiner) readersOf(examined []*detect.Config) []*detect.Config {
	readers := slices.Clone(examined)
	own, err := os.Stat(examined[0].Path)
	if err != nil {
		return readers
	}
	for _, client := range clients.All() {
		for _, file := range x.Machine.Files(client) {
			if file.Role == clients.Borrowed || file.Role == clients.Unread || slices.ContainsFunc(readers, func(reader *detect.Config) bool { return reader.Path == file.Path }) {
				continue
			}
			if info, err := os.Stat(file.Path); err == nil && os.SameFile(info, own) {
				readers = append(readers, x.Machine.Load(client, file))
			}
		}
	}
	return readers
}

func isRead(config *detect.Config) bool { return config.Role != clients.Unread }

// sharedFile is a file that several clients have under their own paths.
type sharedFile struct {
	*Examiner
	file    *planFile
	readers []*detect.Config
}

func (s sharedFile) faultsIn(now state) (all []Finding) {
	for _, reader := range s.readers {
		s.mendFile(s.file, reader, now)
		// Beside a client's own servers, those under another reader's key are no strays.
		hasBoth := len(detect.EntriesOf(reader.File, now.root())) > 0 && slices.ContainsFunc(s.readers, func(other *detect.Config) bool {
			return !slices.Equal(other.Shape.Container, reader.Shape.Container) && len(detect.EntriesOf(other.File, now.root())) > 0
		})
		all = append(all, slices.DeleteFunc(s.file.findings, func(fault Finding) bool { return hasBoth && fault.Code == wrongContainerKey })...)
	}
	return all
}

// losesServer reports whether one client's repair takes a server from where another looks.
func (s sharedFile) losesServer(mender *detect.Config, before, after state) bool {
	return slices.ContainsFunc(s.readers, func(reader *detect.Config) bool {
		kept := map[string]bool{}
		for _, entry := range detect.EntriesOf(reader.File, after.root()) {
			kept[entry.Name] = true
		}
		return reader != mender && isRead(reader) &&
			slices.ContainsFunc(detect.EntriesOf(reader.File, before.root()), func(entry detect.Entry) bool { return detect.IsServer(entry.Node) && !kept[entry.Name] })
	})
}

// toReport returns the examined clients' faults, each once, with no promise of a fix for those that are left.
func toReport(faults, left []Finding, examined []*detect.Config) (reported []Finding) {
	for _, fault := range faults {
		isSaid := slices.ContainsFunc(reported, func(said Finding) bool {
			return said.Client != fault.Client && said.Code == fault.Code && said.Server == fault.Server && said.offset == fault.offset
		})
		if isSaid || !slices.ContainsFunc(examined, func(config *detect.Config) bool { return config.Path == fault.Path }) {
			continue
		}
		if fault.Fixable && slices.ContainsFunc(left, fault.isLike) {
			fault.Fixable, fault.Fix = false, "a link shares this file, and repairing it here would harm another use of it; give each its own file"
		}
		reported = append(reported, fault)
	}
	return reported
}

func (f Finding) isLike(other Finding) bool {
	return f.Path == other.Path && f.Code == other.Code && f.Server == other.Server
}
