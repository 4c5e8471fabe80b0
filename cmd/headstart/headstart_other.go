//go:build !linux

package headstart

func populate(_, _ uintptr) {}
