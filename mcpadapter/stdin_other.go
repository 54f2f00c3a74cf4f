//go:build !unix

package mcpadapter

import "os"

// stdin returns the standard input.
func stdin() *os.File { return os.Stdin }
