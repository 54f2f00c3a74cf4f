package budget

// Used returns the bytes held by the cache and by running queries.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}
