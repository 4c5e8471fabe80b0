package headstart

import (
	"syscall"
	"unsafe"
)

func populate(from, to uintptr) {
	const (
		// populateWrite is MADV_POPULATE_WRITE, which changes no contents. Linux before 5.14 refuses it, to no harm.
		populateWrite = 23
		// step keeps each call short, as starting a thread has to wait for it.
		step = 256 << 10
	)
	for offset := from; offset < to; offset += step {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(end))+offset, step, populateWrite)
	}
}
