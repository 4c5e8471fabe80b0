package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// It is only a head start: the sync that follows reports any failure.
func startWriting(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
