package daemon

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"snapback/runtime/daemon/control"
)

const (
	round = time.Second
	// quietRound is the most that is allocated in a round without work, and worthFreeing the least that is worth a collection.
	quietRound, worthFreeing = 256 << 10, 4 << 20
	maxLog                   = 4 << 20
)

// keepHouse gives memory back once work is over, bounds the log, and stops a daemon that no one can reach any more.
func (d *daemon) keepHouse(ctx context.Context) {
	dataDir := d.Env.DataDir()
	var memory runtime.MemStats
	var last, freed uint64
	for sleep(ctx, round) {
		if d.replaced() {
			d.Log.Warn("stopping, as the socket was deleted")
			d.stop()
		}
		runtime.ReadMemStats(&memory)
		allocated := memory.TotalAlloc
		if allocated-last < quietRound && allocated-freed > worthFreeing {
			runtime.GC() // Pooled buffers outlive one collection.
			debug.FreeOSMemory()
			freed = allocated
		}
		last = allocated
		if info, err := os.Stat(LogPath(dataDir)); err == nil && info.Size() > maxLog {
			_ = os.Truncate(LogPath(dataDir), 0) // It is tried again in the next round.
		}
	}
}

// replaced reports whether the socket's path is no longer this daemon's.
func (d *daemon) replaced() bool {
	now, err := os.Lstat(control.Socket(d.Env.DataDir()))
	// Where a socket's identity cannot be read, as may be on Windows, it is not even the same as itself.
	return os.IsNotExist(err) || err == nil && os.SameFile(d.socket, d.socket) && !os.SameFile(d.socket, now)
}
