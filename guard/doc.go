// Package guard turns SQL that cannot be trusted, such as a model's, into SQL that is safe to run,
// or into a reason why not. It does no I/O.
//
// Call [New] once, then [Guard.Check] for each query; [Guard.As] gives the guard of one caller.
//
// A [Guard] accepts exactly one SELECT over the tables, columns and functions that its [Policy]
// shows. What it returns is never the caller's text: it is printed from the checked tree, with
// every name qualified and quoted, a cap on the rows, and each table behind the row filters and
// column masks of the caller's [Role]. To the caller, what is hidden does not exist.
//
// Package guarddb puts a Guard in front of a database/sql database. docs/guard.md states the threat model.
package guard
