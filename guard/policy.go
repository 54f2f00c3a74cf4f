package guard

// A Policy says what queries may read. The zero Policy shows no table.
type Policy struct {
	Tables []Table
	// Discover, in place of Tables and Roles, shows every table that it finds.
	Discover Schema

	Roles []Role
	// AllowNoRole lets a caller without a role read all that Tables shows, even though there are Roles.
	AllowNoRole bool

	// Functions, Operators and Types add to the built-in allowlists, and are passed on unchecked. Operators and
	// Types are PostgreSQL's. There a function or a type may have a schema, as in public.similarity.
	Functions, Operators, Types []string
	// SearchPath lists the schemas in which a table name without one is looked up, in order. Without it,
	// such a name must match only one table. A table that is listed without a schema is taken to be in the first,
	// or in PostgreSQL's public.
	SearchPath []string

	// Dialect is that of the queries to check, and Target that of the SQL returned.
	// Target defaults to Dialect, and Dialect to Lakecopilot.
	Dialect, Target Dialect

	// Timezone is the IANA zone in which queries, filters and masks convert between instants and local time; empty
	// means UTC. The SQL returned for another system spells out each conversion, which needs the columns' types.
	// For Lakecopilot it does not, so run it under lakehouse.WithTimezone. A query that is both written for and run
	// on PostgreSQL, MySQL, SQLite, Spark or Trino keeps that session's zone, except in filters and masks.
	Timezone string

	// MaxRows caps a result. It defaults to DefaultMaxRows, and may be Unlimited.
	MaxRows int
	// MaxQueryBytes bounds both a query and the SQL returned. It defaults to DefaultMaxQueryBytes.
	MaxQueryBytes int
	// MaxDepth bounds queries inside one another. It defaults to DefaultMaxDepth.
	MaxDepth int
	// MaxJoins bounds the joins of a whole query. It defaults to DefaultMaxJoins.
	MaxJoins int
}

// The defaults of a Policy's limits.
const (
	DefaultMaxRows       = 1000
	DefaultMaxQueryBytes = 256 << 10
	DefaultMaxDepth      = 32
	DefaultMaxJoins      = 128
)

// Unlimited, as MaxRows, adds no cap.
const Unlimited = -1

// A Dialect names one system's SQL.
type Dialect string

// The dialects. Lakecopilot reads like DuckDB, but its engine needs no fence around a row filter,
// so SQL for a real DuckDB must say DuckDB. "postgres" and "mariadb" are also understood.
const (
	Lakecopilot Dialect = "lakecopilot"
	DuckDB      Dialect = "duckdb"
	PostgreSQL  Dialect = "postgresql"
	MySQL       Dialect = "mysql"
	SQLite      Dialect = "sqlite"
	Spark       Dialect = "spark"
	Databricks  Dialect = "databricks"
	Trino       Dialect = "trino"
)

// A Table lists the columns that exist. A column that it leaves out can never be read.
type Table struct {
	// Name is dotted, such as gold.orders. A query may leave out leading parts while only one table fits.
	// If a part holds a dot, write every part in double quotes.
	Name    string
	Columns []Column
	// PrimaryKey lets a query on PostgreSQL group by the key and select the other columns.
	PrimaryKey []string
	References []Reference
	// Hidden keeps the table from queries. Row filters and masks may still read it.
	Hidden bool
}

// A Column is one column of a Table.
type Column struct {
	Name string
	// Type, as our CAST spells it, is optional. It lets more be translated between dialects and more conditions
	// use indexes, and binds an attribute that is compared with a number as a number.
	Type string
	// NativeType is optional, and names a type of PostgreSQL that Type cannot: jsonb, or public.mood[].
	NativeType string
	// Enum reports that NativeType is an enum or an array of one. A query that sees the column may cast to it.
	Enum bool
	// Hidden keeps the column from queries, except those of a role that reveals it. Row filters and masks may still
	// read it.
	Hidden bool
}

// A Reference says that each row belongs to the row of Table whose To columns equal its Columns.
type Reference struct {
	Columns []string
	Table   string
	To      []string
}

// A Role narrows what Tables shows. Its filters and masks are written in our dialect, whatever the
// Policy's, and read the caller's attributes as :name. It names tables as a query does.
type Role struct {
	Name string
	// RowFilters maps a table to the condition that its rows must meet, such as "region = :region".
	// A table that references a filtered one shows only the rows that belong to visible rows.
	RowFilters map[string]string
	// Masks maps a table.column to the expression that queries read in its place.
	Masks map[string]string
	// Grants names tables that the role sees whole. A role that has row filters or grants sees no
	// table that is neither filtered nor granted. Without row filters, an empty list must be nil.
	Grants []string
	// Hide names each table, or table.column, that does not exist for the role.
	Hide []string
	// Reveal names each Hidden table.column that this role may read.
	Reveal []string
}

// An Identity is who asks.
type Identity struct {
	Role       string
	Attributes map[string]string
	// Lists holds the attributes that have several values, for a filter such as "tenant_id IN (:tenants)".
	Lists map[string][]string
}

// A Schema finds tables when a query names them.
type Schema interface {
	// Table returns nil if there is no such table. Check passes on its error.
	Table(name string, asOf AsOf) (*Table, error)
	// Names lists the tables that a hint may offer.
	Names() []string
}

// AsOf is the version of a table that a query asks for. The zero AsOf is the newest.
type AsOf struct {
	Version   *int64
	Timestamp string
}
