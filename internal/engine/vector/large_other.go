//go:build !linux

package vector

func adviseHugePages(_, _ uintptr) {}
