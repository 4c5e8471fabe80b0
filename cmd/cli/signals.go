package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// catchSignals returns a context that the first signal ends; a second one ends the process.
// Setting that up starts threads, so it goes on beside the caller, and await returns once it is done.
func catchSignals() (ctx context.Context, await func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	return ctx, inBackground(func() {
		endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
		// Programs that we start do not get a closed terminal's signal, so we must live to stop them. Under nohup it stays ignored.
		if !signal.Ignored(syscall.SIGHUP) {
			endings = append(endings, syscall.SIGHUP)
		}
		caught, stop := signal.NotifyContext(ctx, endings...)
		context.AfterFunc(caught, func() {
			cancel(context.Cause(caught))
			stop()
		})
	})
}

// awaitSignals returns once a signal would end the command's context, not the process.
func (a *App) awaitSignals() {
	if a.catching != nil {
		a.catching()
	}
}

func inBackground(work func()) (await func()) {
	await = sync.OnceFunc(work)
	go await()
	return await
}

// outliveOutput makes a write to a closed stdout or stderr an error, in place of the end of the process,
// so that a server can clean up. Unlike ignoring the signal, this is not passed on to programs that it starts.
func outliveOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// heldBack is a writer that lets nothing through until await returns.
type heldBack struct {
	io.Writer
	await func()
}

func (h heldBack) Write(p []byte) (int, error) {
	h.await()
	return h.Writer.Write(p)
}
