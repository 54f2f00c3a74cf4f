//go:build unix

package mcpadapter

import (
	"os"
	"syscall"
)

// stdin returns the standard input, for a server that is its only reader. A pipe is handed to Go's
// poller: a blocking read would keep one of the scheduler's processors from the request just read.
func stdin() *os.File {
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&os.ModeNamedPipe == 0 || syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), os.Stdin.Name())
}
