// Package app is what the example programs share: their flags, the wiring of a lake and a catalog
// into an agent, and printing that is safe on a terminal. Unlike the library, it reads the
// environment and sets the Go runtime's memory limit.
package app

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// Flags say which lake to open, for whom, and within what limits.
type Flags struct {
	Roots          []string
	Engine         string
	Catalog        string
	NoCatalog      bool
	File           lakehouse.FileOptions
	Docs           []string
	EmbeddingModel string
	AzureSearch    string
	SemanticRanker bool
	MetricsOnly    bool
	Identity       agent.Identity

	MaxRows, MaxBytes, MaxConcurrent int
	Timeout                          time.Duration
	Memory                           Memory
	SpillDirectory                   string
	SpillLimit                       int64
	Today                            string
	Audit                            string

	timeout, maxRows, maxBytes *pflag.Flag // nil unless registered
}

// getExplicitLimit returns value, or 0 if it is agentDefault and flag was not given, so that the agent chooses the
// limit.
func getExplicitLimit(flag *pflag.Flag, value, agentDefault int) int {
	if flag != nil && !flag.Changed && value == agentDefault {
		return 0
	}
	return value
}

// Register adds the flags to a command's set.
func (f *Flags) Register(set *pflag.FlagSet) {
	set.StringArrayVar(&f.Roots, "root", nil, "a `folder` of tables; repeatable (default: the demo lake)")
	set.StringVar(&f.Engine, "engine", "", "run queries on the Trino, Spark, Databricks or PostgreSQL at this `URL`")
	set.StringVar(&f.Catalog, "catalog", "", "the catalog `file` (default: catalog.yml in the root)")
	set.BoolVar(&f.NoCatalog, "no-catalog", false, "open every table and column, personal data included")
	set.StringArrayVar(&f.Docs, "docs", nil, "a Markdown or JSON Lines file, or a folder of them, to search; a repeatable `path`")
	set.StringVar(&f.EmbeddingModel, "embedding-model", "", "also search the docs by meaning, with this `model` at OPENAI_BASE_URL")
	set.StringVar(&f.AzureSearch, "azure-search", "", "search the docs in the Azure AI Search index at this `address`")
	set.BoolVar(&f.SemanticRanker, "semantic-ranker", false, "have Azure AI Search rerank what it finds")
	set.BoolVar(&f.MetricsOnly, "metrics-only", false, "offer metrics, but no SQL and no sample rows")
	RegisterIdentity(set, &f.Identity)
	RegisterFileOptions(set, &f.File)
	set.IntVar(&f.MaxRows, "max-rows", agent.DefaultMaxRows, "the most rows in a result")
	set.IntVar(&f.MaxBytes, "max-bytes", agent.DefaultMaxBytes, "the most bytes of JSON in a result's columns and rows")
	set.DurationVar(&f.Timeout, "timeout", agent.DefaultTimeout, "the longest that a call may take; with --engine, "+engineTimeout.String()+" unless given")
	f.timeout, f.maxRows, f.maxBytes = set.Lookup("timeout"), set.Lookup("max-rows"), set.Lookup("max-bytes")
	f.Memory.Register(set)
	set.StringVar(&f.SpillDirectory, "spill-dir", "",
		"the `directory` for the temporary files of queries that pass --memory")
	set.Func("spill-limit", "the most bytes in those files, as a `size`; 0 disables them (default 64GiB)",
		func(text string) error {
			size, err := humanize.ParseBytes(text)
			if err != nil || size > math.MaxInt64 {
				return errors.New("give a size such as 20GB, or 0")
			}
			f.SpillLimit = cmp.Or(int64(size), -1)
			return nil
		})
	set.StringVar(&f.Today, "today", "", "the `date` that today and last month count from, as YYYY-MM-DD")
	set.StringVar(&f.Audit, "audit", "", "append a JSON line for each call to this `file`; - is stderr")
}

// RegisterIdentity adds --role and --attr to a command's set.
func RegisterIdentity(set *pflag.FlagSet, identity *agent.Identity) {
	set.StringVar(&identity.Role, "role", "", "the `name` of the catalog's role to act as")
	set.Func("attr-list", "an attribute with several values, as `name=a,b`; repeatable", func(pair string) error {
		name, values, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return errors.New("write it as name=a,b")
		}
		if identity.Lists == nil {
			identity.Lists = map[string][]string{}
		}
		identity.Lists[name] = append(identity.Lists[name], strings.Split(values, ",")...)
		return nil
	})
	set.Func("attr", "an attribute for the role's filters, as `name=value`; repeatable", func(pair string) error {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return errors.New("write it as name=value")
		}
		if _, taken := identity.Attributes[name]; taken {
			return fmt.Errorf("%s is given twice", name)
		}
		if identity.Attributes == nil {
			identity.Attributes = map[string]string{}
		}
		identity.Attributes[name] = value
		return nil
	})
}

// Memory is a budget in bytes for cached columns and running queries.
type Memory int64

const (
	defaultMemory Memory = 4 << 30
	leastMemory   Memory = 1 << 20
)

// Register adds --memory to a command's set.
func (m *Memory) Register(set *pflag.FlagSet) {
	*m = defaultMemory
	set.Var(m, "memory", "the budget for cached columns and running queries, such as 512MB")
}

// Set implements pflag.Value.
func (m *Memory) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < uint64(leastMemory) || size > math.MaxInt64/2 {
		return errors.New("give a size of at least 1MiB, such as 512MB or 8GiB")
	}
	*m = Memory(size)
	return nil
}

func (m *Memory) String() string { return humanize.IBytes(uint64(*m)) }

// Type implements pflag.Value.
func (m *Memory) Type() string { return "size" }
