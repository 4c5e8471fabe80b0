// Package headstart has an idle core map the heap that a short command is about to use.
// Faulting those pages in one at a time is a noticeable part of its time.
//
// It imports next to nothing, so that it starts before the packages that allocate.
package headstart

// size is about what the server allocates before its first reply. More would only stay resident.
const size = 1 << 20

// end is an object so large that it gets pages of its own, at the heap's growing end.
var end *[40 << 10]byte

func init() {
	end = new([40 << 10]byte)
	go populate(0, size)
}

// Extend maps what planning and writing many files will use as well.
func Extend() { go populate(size, 3*size) }
