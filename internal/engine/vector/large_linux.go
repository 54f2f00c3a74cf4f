package vector

import "syscall"

// adviseHugePages rounds the range outward, since the kernel uses a huge page only if all of it is advised. The Go heap
// is mapped in multiples of that size, and the advice changes no contents.
func adviseHugePages(address, size uintptr) {
	start, end := address&^(hugePage-1), (address+size+hugePage-1)&^(hugePage-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_HUGEPAGE) // only a hint
}
