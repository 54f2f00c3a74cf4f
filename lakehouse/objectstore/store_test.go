package objectstore_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob/memblob"
	"gocloud.dev/blob/s3blob"
	"golang.org/x/sync/errgroup"

	"github.com/lakecopilot/lakecopilot/internal/store"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/objectstore"
)

// A service opens stores on one bucket.
type service struct {
	root string
	open func(context.Context, string) (lakehouse.Store, error)
}

func (s service) store(t *testing.T) lakehouse.Store {
	opened, err := s.open(t.Context(), s.root)
	require.NoError(t, err)
	return opened
}

func (s service) lake(t *testing.T) *lakehouse.Lake {
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{s.root}, OpenStore: s.open})
	require.NoError(t, err)
	return lake
}

func inMemory() service {
	bucket := memblob.OpenBucket(nil)
	return service{"s3://bucket/lake", func(ctx context.Context, root string) (lakehouse.Store, error) {
		return objectstore.FromBucket(ctx, bucket, root)
	}}
}

func s3Client(endpoint string) *s3.Client {
	return s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: aws.String(endpoint), UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider("test", "test-secret", ""),
	})
}

func onS3(endpoint, bucket string) service {
	return service{"s3://" + bucket + "/lake", func(ctx context.Context, root string) (lakehouse.Store, error) {
		opened, err := s3blob.OpenBucket(ctx, s3Client(endpoint), bucket, nil)
		if err != nil {
			return nil, err
		}
		return objectstore.FromBucket(ctx, opened, root)
	}}
}

func query(t *testing.T, lake *lakehouse.Lake, sql string) []arrow.RecordBatch {
	result, err := lake.Query(t.Context(), sql)
	require.NoError(t, err)
	return result.Batches
}

func value(t *testing.T, lake *lakehouse.Lake, sql string) string {
	return query(t, lake, sql)[0].Column(0).ValueStr(0)
}

func TestInMemory(t *testing.T) {
	t.Run("store", func(t *testing.T) { testStore(t, inMemory()) })
	t.Run("tables", func(t *testing.T) { testTables(t, inMemory()) })
	t.Run("racing writers", func(t *testing.T) { testRacingWriters(t, inMemory()) })
}

func testStore(t *testing.T, on service) {
	s, ctx := on.store(t), t.Context()
	const name = "dir/p=a%2Fb c#?/object"
	content := make([]byte, 9<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	assert.True(t, s.HasTag(ctx, name, ""))
	require.NoError(t, s.PutIfAbsent(ctx, name, strings.NewReader("first")))
	require.ErrorIs(t, s.PutIfAbsent(ctx, name, strings.NewReader("second")), fs.ErrExist)
	require.Error(t, s.Put(ctx, name, io.MultiReader(strings.NewReader("part"), iotest.ErrReader(errors.New("broken")))))

	entries, err := s.List(ctx, "dir/p=a%2Fb c#?")
	require.NoError(t, err)
	require.Len(t, entries, 1)
	assert.EqualValues(t, len("first"), entries[0].Size)
	folder, err := s.Stat(ctx, "dir")
	require.NoError(t, err)
	assert.True(t, folder.IsDir)
	assert.False(t, s.HasTag(ctx, "dir", folder.Tag))

	before, err := s.Stat(ctx, name)
	require.NoError(t, err)
	assert.True(t, s.HasTag(ctx, name, before.Tag))
	stale, err := s.Open(ctx, name)
	require.NoError(t, err)
	require.NoError(t, s.Put(ctx, name, bytes.NewReader(content)))
	assert.False(t, s.HasTag(ctx, name, before.Tag))
	_, err = stale.ReadAt(make([]byte, 1), 0)
	assert.ErrorIs(t, err, store.ErrChanged)
	read, err := store.ReadAll(ctx, s, name)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(content, read))

	require.NoError(t, s.Delete(ctx, name))
	_, err = s.Open(ctx, name)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = s.Open(ctx, "dir/../../other")
	assert.ErrorIs(t, err, store.ErrOutside)
}

func testTables(t *testing.T, on service) {
	writer, reader, s, ctx := on.lake(t), on.lake(t), on.store(t), t.Context()
	rows := query(t, writer, "SELECT * FROM (VALUES (1, '10:00'), (2, 'a/b')) v(n, p)")
	for i := range 2 {
		require.NoError(t, s.Put(ctx, "raw/plain.csv", strings.NewReader(fmt.Sprintf("n\n%d\n", i))))
		assert.Equal(t, fmt.Sprint(i), value(t, reader, "SELECT n FROM raw.plain"))
		require.NoError(t, writer.Write(ctx, "gold.t", rows, lakehouse.WriteOptions{PartitionBy: []string{"p"}}))
		assert.Equal(t, fmt.Sprint(3*(i+1)), value(t, reader, "SELECT sum(n) FROM gold.t"))
	}
	assert.Equal(t, "a/b", value(t, reader, "SELECT p FROM gold.t VERSION AS OF 0 WHERE n = 2"))
	names, err := reader.Tables(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"gold.t", "raw.plain"}, names)
}

func testRacingWriters(t *testing.T, on service) {
	const writers, writes = 8, 4
	var group errgroup.Group
	for writer := range writers {
		lake := on.lake(t)
		rows := query(t, lake, fmt.Sprintf("SELECT %d AS writer", writer))
		group.Go(func() (err error) {
			for i := 0; i < writes && err == nil; i++ {
				err = lake.Write(t.Context(), "raced", rows, lakehouse.WriteOptions{})
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	complete := fmt.Sprintf("SELECT count(*) FROM (SELECT writer FROM raced GROUP BY writer HAVING count(*) = %d)", writes)
	assert.Equal(t, fmt.Sprint(writers), value(t, on.lake(t), complete))
}

// fakeS3 has no objects, and answers each put with the next status, and then with the last.
func fakeS3(t *testing.T, statuses ...int) (service, *atomic.Int64) {
	codes := map[int]string{http.StatusConflict: "ConditionalRequestConflict", http.StatusPreconditionFailed: "PreconditionFailed", http.StatusNotImplemented: "NotImplemented"}
	puts := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method {
		case http.MethodPut:
			_, _ = io.Copy(io.Discard, r.Body)
			status := statuses[min(int(puts.Add(1)), len(statuses))-1]
			if w.WriteHeader(status); status != http.StatusOK {
				fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", codes[status])
			}
		case http.MethodGet:
			if r.URL.Query().Has("list-type") {
				fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
				return
			}
			fallthrough
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return onS3(server.URL, "bucket"), puts
}

func TestAStoreWithoutConditionalPutsIsNotWritten(t *testing.T) {
	for status, probes := range map[int]int64{http.StatusOK: 2, http.StatusNotImplemented: 1} {
		on, puts := fakeS3(t, status)
		lake := on.lake(t)
		assert.ErrorContains(t, lake.Write(t.Context(), "t", query(t, lake, "SELECT 1 AS n"), lakehouse.WriteOptions{}), "conditional puts")
		assert.Equal(t, probes, puts.Load())
	}
}

func TestAPutThatCollidesIsSentAgain(t *testing.T) {
	on, _ := fakeS3(t, http.StatusPreconditionFailed, http.StatusConflict, http.StatusOK)
	assert.NoError(t, on.store(t).PutIfAbsent(t.Context(), "x", strings.NewReader("x")))
}

func TestOnlyA404MeansThatAnObjectIsMissing(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusMovedPermanently, http.StatusForbidden} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Query().Has("list-type"):
				fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
			case r.Method == http.MethodHead:
				w.Header().Set("Content-Length", "1")
			default:
				http.Error(w, "<html><p>a proxy's page", status)
			}
		}))
		t.Cleanup(server.Close)
		_, err := store.ReadAll(t.Context(), onS3(server.URL, "bucket").store(t), "x")
		require.Error(t, err)
		assert.Equal(t, status == http.StatusNotFound, errors.Is(err, fs.ErrNotExist), err)
	}
}

func TestAbsolutePathsStayInsideTheRoot(t *testing.T) {
	for root, locations := range map[string]map[string]string{
		"s3://bucket/lake/": {"s3a://bucket/lake/t/a%20b": "t/a b", "s3://bucket/lake2/t": "", "s3://bucket/lake/../t": "", "s3://other/lake/t": "", "gs://bucket/lake/t": ""},
		"gs://bucket":       {"gs://bucket/t": "t", "file:///t": ""},
		"abfss://data@one.dfs.core.windows.net/lake": {"wasbs://data@one.blob.core.windows.net/lake/t": "t", "abfss://data@two.dfs.core.windows.net/lake/t": ""},
	} {
		s := service{root, inMemory().open}.store(t)
		for text, want := range locations {
			location, err := url.Parse(text)
			require.NoError(t, err)
			name, err := s.NameOf(location)
			assert.Equal(t, want, name, text)
			assert.Equal(t, want == "", errors.Is(err, store.ErrOutside), text)
		}
	}
}

func TestOpenNamesWhatIsWrongWithAURL(t *testing.T) {
	for root, want := range map[string]string{"ftp://host/x": `scheme "ftp"`, "s3:///x": "no bucket", "s3://%": "malformed"} {
		_, err := objectstore.Open(t.Context(), root)
		assert.ErrorContains(t, err, want)
	}
}
