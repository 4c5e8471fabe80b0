package headstart

import (
	"syscall"
	"unsafe"
)

const (
	// populateWrite is MADV_POPULATE_WRITE, which changes no contents. Linux before 5.14 refuses it, to no harm.
	populateWrite = 23
	// size is about what the server allocates before its first reply. More would only stay resident.
	size = 1 << 20
	// step keeps each call short, as starting a thread has to wait for it.
	step = 256 << 10
)

func init() {
	// An object this large gets pages of its own, at the heap's growing end.
	end := new([40 << 10]byte)
	go func() {
		for offset := uintptr(0); offset < size; offset += step {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(end))+offset, step, populateWrite)
		}
	}()
}
