//go:build integration

package databases_test

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/lib/pq"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/guard/guarddb"
)

// openGuarded returns the database with rows of other regions in it, behind a filter on the region.
func (d database) openGuarded(t *testing.T, maxRows int) (*sql.DB, *guard.Guard) {
	d.load(t, 2)
	policy := managerPolicy("shops", "region = :region")
	tables, err := guarddb.Tables(t.Context(), d.DB, d.dialect, d.schema)
	require.NoError(t, err)
	policy.Tables, policy.Dialect, policy.MaxRows = tables, d.dialect, maxRows
	g, err := guard.New(policy)
	require.NoError(t, err)
	db, err := guarddb.Open(d.DB, g, guarddb.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db, g
}

var northManager = guard.Identity{Role: "manager", Attributes: map[string]string{"region": "North"}}

type Shop struct {
	ID     int
	Region string
	Phone  string
	Sales  []Sale `gorm:"foreignKey:Shop"`
}

type Sale struct {
	ID    int
	Shop  int
	Price float64
}

func TestDriverUnderGORM(t *testing.T) {
	d := open(t, systems[0])
	guarded, _ := d.openGuarded(t, 20)
	root, err := gorm.Open(postgres.New(postgres.Config{Conn: guarded}), &gorm.Config{Logger: logger.Discard})
	require.NoError(t, err)
	db := root.WithContext(guarddb.WithIdentity(t.Context(), northManager))

	var shops []Shop
	require.NoError(t, db.Preload("Sales").Where("id IN ?", []int{1, 2, 3, 4}).Order("id").Limit(10).Find(&shops).Error)
	require.Len(t, shops, 2)
	assert.Equal(t, "02", shops[0].Phone)
	assert.Len(t, shops[0].Sales, len(d.raw(t, "select id from sales where shop = 2")))
	assert.ErrorIs(t, db.First(&Shop{}, 1).Error, gorm.ErrRecordNotFound)

	var total, expected struct{ Sum float64 }
	require.NoError(t, d.QueryRow("select sum(price) from sales where shop % 2 = 0").Scan(&expected.Sum))
	require.NoError(t, db.Model(&Sale{}).Select("sum(price)::float8").Scan(&total).Error)
	assert.Equal(t, expected, total)

	require.NoError(t, db.Transaction(func(tx *gorm.DB) error {
		var count int64
		err := tx.Model(&Shop{}).Count(&count).Error
		assert.EqualValues(t, 12, count)
		return err
	}))
	assert.ErrorIs(t, db.Find(&[]Sale{}).Error, guarddb.ErrResultTooLarge)
	assert.ErrorAs(t, db.Delete(&Sale{ID: 20}).Error, new(*guard.Refusal))
	assert.ErrorAs(t, root.Find(&shops).Error, new(*guard.Refusal), "no identity")
}

// shopQueries has the form of the code that sqlc generates for database/sql.
type shopQueries struct {
	db interface {
		PrepareContext(context.Context, string) (*sql.Stmt, error)
	}
}

const listShops = `-- name: ListShops :many
SELECT s.id, s.region, s.phone FROM shops s LEFT JOIN sales ON sales.shop = s.id
WHERE s.id = ANY($1::int[]) AND ($2::text IS NULL OR s.name = $2)
GROUP BY s.id ORDER BY s.id LIMIT $3
`

func (q shopQueries) ListShops(
	ctx context.Context, ids []int32, name sql.NullString, limit int32,
) (shops []Shop, err error) {
	statement, err := q.db.PrepareContext(ctx, listShops)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	rows, err := statement.QueryContext(ctx, pq.Array(ids), name, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var shop Shop
		if err := rows.Scan(&shop.ID, &shop.Region, &shop.Phone); err != nil {
			return nil, err
		}
		shops = append(shops, shop)
	}
	return shops, rows.Err()
}

func TestDriverUnderGeneratedCode(t *testing.T) {
	db, _ := open(t, systems[0]).openGuarded(t, 20)
	ctx := guarddb.WithIdentity(t.Context(), northManager)
	shops, err := shopQueries{db}.ListShops(ctx, []int32{1, 2, 3, 4, 6}, sql.NullString{}, 2)
	require.NoError(t, err)
	assert.Equal(t, []Shop{{ID: 2, Region: "North", Phone: "02"}, {ID: 4, Region: "North", Phone: "04"}}, shops)
}

func TestKeyLookupsUseTheIndex(t *testing.T) {
	for _, s := range systems[1:3] {
		t.Run(s.name, func(t *testing.T) {
			d := open(t, s)
			db, g := d.openGuarded(t, guard.Unlimited)
			g, err := g.As(northManager)
			require.NoError(t, err)
			for _, query := range []string{
				"select id from shops where id = ? and 1 = ? order by id limit ?",
				"select id from shops where id = ? and abs(n) >= 0 * ? order by id limit ?",
			} {
				var id int
				require.NoError(t,
					db.QueryRowContext(guarddb.WithIdentity(t.Context(), northManager), query, 4, 1, 5).Scan(&id))
				assert.Equal(t, 4, id)
				verdict, err := g.Check(query)
				require.NoError(t, err)
				again, err := g.Check(verdict.SQL)
				require.NoError(t, err)
				assert.Equal(t, verdict.SQL, again.SQL)

				explain, lookup := "EXPLAIN ", "shops | const | PRIMARY"
				if s.dialect == guard.SQLite {
					explain, lookup = "EXPLAIN QUERY PLAN ", "USING INTEGER PRIMARY KEY (rowid=?)"
				}
				bound := strings.NewReplacer("?1", "4", "?2", "1", "?3", "5", "?", "4").Replace(verdict.SQL)
				assert.Contains(t, fmt.Sprint(d.raw(t, explain+bound)), lookup, verdict.SQL)
			}
		})
	}
}

// MySQL compares a numeric column with '2x' as with 2, and with 'x' as with 0.
func TestMySQLMatchesNoNumberWithText(t *testing.T) {
	d := open(t, systems[1])
	g, err := guard.New(guard.Policy{
		Dialect: guard.MySQL,
		Tables:  []guard.Table{{Name: "shops", Columns: []guard.Column{{Name: "id"}, {Name: "region"}}}},
		Roles: []guard.Role{
			{Name: "owner", RowFilters: map[string]string{"shops": "id = :shop AND region IN (:region)"}},
		},
	})
	require.NoError(t, err)
	for shop, rowCount := range map[string]int{"2": 1, "2x": 0, "x": 0} {
		owner, err := g.As(guard.Identity{
			Role: "owner", Attributes: map[string]string{"shop": shop, "region": "North"},
		})
		require.NoError(t, err)
		verdict, err := owner.Check("select id from shops")
		require.NoError(t, err)
		assert.Len(t, d.raw(t, verdict.SQL), rowCount, shop)
	}
}
