package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

func init() { commands = append(commands, guardCommand) }

type guardFlags struct {
	catalog, dialect, to                    string
	identity                                agent.Identity
	functions, operators, types, searchPath []string
	maxRows                                 int
	json, lines                             bool
}

func guardCommand() *cobra.Command {
	var flags guardFlags
	command := &cobra.Command{
		Use:     "guard [SQL]",
		Short:   "Check SQL against a catalog, with no data at hand, and print what is safe to run",
		Long:    "Check SQL against a catalog, with no data at hand, and print what is safe to run.\nWith no argument, or -, the SQL is read from stdin.",
		Example: `  lhc guard --catalog catalog.yml --to postgresql "SELECT city FROM gold.dim_customer"`,
		Args:    cobra.MaximumNArgs(1),
		RunE:    flags.run,
	}
	set := command.Flags()
	set.StringVar(&flags.catalog, "catalog", "catalog.yml", "the catalog `file`")
	set.StringVar(&flags.dialect, "dialect", "", "the `name` of the SQL's dialect: duckdb, postgresql, mysql, sqlite, spark, databricks or trino (default: ours)")
	set.StringVar(&flags.to, "to", "", "the `name` of the dialect to print (default: that of --dialect)")
	set.StringArrayVar(&flags.functions, "allow-function", nil, "the `name` of one more function to allow; repeatable")
	set.StringArrayVar(&flags.operators, "allow-operator", nil,
		"the `name` of one more PostgreSQL operator; repeatable")
	set.StringArrayVar(&flags.types, "allow-type", nil,
		"the `name` of one more PostgreSQL type, such as an enum; repeatable")
	set.StringSliceVar(&flags.searchPath, "search-path", nil, "the `schemas` in which to look up a table, in order")
	set.IntVar(&flags.maxRows, "max-rows", agent.DefaultMaxRows, "the cap on rows, which the LIMIT exceeds by one to show truncation; -1 for none")
	set.BoolVar(&flags.json, "json", false, "print the whole verdict as JSON")
	set.BoolVar(&flags.lines, "jsonl", false, "read one JSON string of SQL a line, and print one verdict a line")
	app.RegisterIdentity(set, &flags.identity)
	return command
}

func (f *guardFlags) open() (*guard.Guard, error) {
	c, err := catalog.Load(f.catalog)
	if err != nil {
		return nil, err
	}
	if f.maxRows < 1 && f.maxRows != guard.Unlimited {
		return nil, errors.New("--max-rows takes a number above 0, or -1 for no cap")
	}
	policy := c.Policy()
	policy.Dialect, policy.Target, policy.MaxRows = guard.Dialect(f.dialect), guard.Dialect(f.to), f.maxRows
	policy.Functions, policy.Operators, policy.Types, policy.SearchPath = f.functions, f.operators, f.types,
		f.searchPath
	g, err := guard.New(policy)
	if err != nil {
		return nil, err
	}
	identity := c.Identity(f.identity.Role, f.identity.Attributes)
	identity.Lists = f.identity.Lists
	return g.As(identity)
}

func (f *guardFlags) run(command *cobra.Command, args []string) error {
	g, err := f.open()
	if err != nil {
		return err
	}
	out := command.OutOrStdout()
	if f.lines {
		if len(args) > 0 && args[0] != "-" {
			return errors.New("--jsonl reads its queries from stdin and takes no SQL argument")
		}
		return guardLines(g, command.InOrStdin(), out)
	}
	query, err := argumentOrStdin(command, append(args, "-")[0])
	if err != nil {
		return err
	}
	verdict, err := g.Check(query)
	if f.json {
		return errors.Join(err, app.PrintJSON(out, newGuardReply(verdict, err)))
	}
	if err != nil {
		return err
	}
	return app.Print(out, verdict.SQL)
}

// A guardReply has the keys allowed, sql and reason, and those of the verdict or the refusal.
type guardReply struct {
	Allowed bool   `json:"allowed"`
	SQL     string `json:"sql"`
	Reason  string `json:"reason"`
	*guard.Verdict
	*guard.Refusal
}

func newGuardReply(verdict guard.Verdict, err error) guardReply {
	if err != nil {
		refusal, _ := errors.AsType[*guard.Refusal](err)
		return guardReply{Reason: err.Error(), Refusal: refusal}
	}
	return guardReply{Allowed: true, SQL: verdict.SQL, Verdict: &verdict}
}

// guardLines answers each line that is not blank as soon as it comes.
func guardLines(g *guard.Guard, in io.Reader, out io.Writer) error {
	const longestLine = 16 << 20
	lines, replies := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop))), json.NewEncoder(out)
	lines.Buffer(nil, longestLine)
	replies.SetEscapeHTML(false)
	for lines.Scan() {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		var query string
		reply := newGuardReply(guard.Verdict{}, &guard.Refusal{Code: guard.CodeSyntax, Reason: `the line is not a JSON string, such as "SELECT 1"`})
		if json.Unmarshal(lines.Bytes(), &query) == nil {
			reply = newGuardReply(g.Check(query))
		}
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("read a line of at most %d bytes from stdin: %w", longestLine, err)
	}
	return nil
}
