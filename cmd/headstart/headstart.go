// Package headstart is imported to have an idle core map the heap that start-up is about to use.
// Faulting those pages in one at a time is a noticeable part of a short command's time.
//
// It imports next to nothing, so that it starts before the packages that allocate.
package headstart
