package detect

import (
	"context"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"snapback/clients"
)

// Processes is one look at the running programs, taken when it is first needed. Goroutines can share it.
type Processes struct{ names func() []string }

// NewProcesses returns a look that is not taken yet.
func NewProcesses(ctx context.Context) Processes {
	return Processes{sync.OnceValue(func() []string { return processNames(ctx) })}
}

// Running reports whether a client that writes over its own file is among them.
func (p Processes) Running(client *clients.Client) bool {
	return len(client.Overwrites) > 0 && slices.ContainsFunc(p.names(), func(name string) bool {
		return slices.Contains(client.Overwrites, strings.TrimSpace(name))
	})
}

func processNames(ctx context.Context) []string {
	switch runtime.GOOS {
	case clients.Linux:
		var names []string
		for _, pid := range (disk{}).Names("/proc") {
			if pid[0] <= '9' {
				names = append(names, processName(pid))
			}
		}
		return names
	case clients.Windows:
		table, _ := exec.CommandContext(ctx, "tasklist", "/nh").Output()
		return strings.Fields(strings.ToLower(string(table)))
	default:
		lines, _ := exec.CommandContext(ctx, "/bin/ps", "-xco", "comm=").Output()
		return strings.Split(string(lines), "\n")
	}
}

// processName takes three system calls where os.ReadFile takes ten, for each of hundreds of processes.
func processName(pid string) string {
	fd, err := syscall.Open("/proc/"+pid+"/comm", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = syscall.Close(fd) }()
	var name [64]byte
	n, _ := syscall.Read(fd, name[:])
	return string(name[:max(n, 0)])
}
