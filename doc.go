// Package lakecopilot answers questions about a lakehouse with the right number and its sources, or says why it
// cannot. This package holds no code; start with one of these:
//
//   - agent: open a directory of tables and ask a question, or call the tools individually
//   - mcpadapter: serve those tools over the Model Context Protocol
//   - lakehouse: open Delta tables and data files, and query them with SQL into Arrow batches
//   - lakehouse/catalog: the tables, columns, metrics and roles that questions may use
//   - lakehouse/pipeline: load raw files into bronze, silver and gold tables
//   - planner: parse a question into a request, and compile a request to SQL
//   - guard: check untrusted SQL against a policy
//   - retrieve: search documents by keyword or by vector
//   - dq: split rows into clean and quarantined by data quality rules
//   - scd2: maintain the history of a dimension
package lakecopilot
