package pipeline

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

var errInjected = errors.New("injected failure")

// A faultyStore fails one call of any kind, counted from the first commit up to the publication.
type faultyStore struct {
	store.Store
	failingCall int64
	// isApplied counts only writes, and makes the failing one take effect, as when its response is lost.
	isApplied bool

	isCommitting atomic.Bool
	callCount    atomic.Int64
}

func (s *faultyStore) injectFailure() error {
	if s.isCommitting.Load() && s.callCount.Add(1) == s.failingCall {
		return errInjected
	}
	return nil
}

func (s *faultyStore) applyChange(change func() error) error {
	err := s.injectFailure()
	if err == nil || s.isApplied {
		return errors.Join(change(), err)
	}
	return err
}

func (s *faultyStore) PutIfAbsent(ctx context.Context, name string, content io.Reader) error {
	if strings.Contains(name, "_delta_log") {
		s.isCommitting.Store(true)
	}
	err := s.applyChange(func() error { return s.Store.PutIfAbsent(ctx, name, content) })
	if strings.HasPrefix(name, "_published") {
		s.isCommitting.Store(false)
	}
	return err
}

func (s *faultyStore) Put(ctx context.Context, name string, content io.Reader) error {
	return s.applyChange(func() error { return s.Store.Put(ctx, name, content) })
}

func (s *faultyStore) Delete(ctx context.Context, name string) error {
	return s.applyChange(func() error { return s.Store.Delete(ctx, name) })
}

func readUnlessFailing[T any](
	ctx context.Context, s *faultyStore, name string, read func(context.Context, string) (T, error),
) (result T, err error) {
	if !s.isApplied && s.injectFailure() != nil {
		return result, errInjected
	}
	return read(ctx, name)
}

func (s *faultyStore) Stat(ctx context.Context, name string) (store.Entry, error) {
	return readUnlessFailing(ctx, s, name, s.Store.Stat)
}

func (s *faultyStore) List(ctx context.Context, name string) ([]store.Entry, error) {
	return readUnlessFailing(ctx, s, name, s.Store.List)
}

func (s *faultyStore) Names(ctx context.Context, name string) ([]string, error) {
	return readUnlessFailing(ctx, s, name, s.Store.Names)
}

func (s *faultyStore) Open(ctx context.Context, name string) (store.File, error) {
	return readUnlessFailing(ctx, s, name, s.Store.Open)
}

// newLakeWithChanges returns a lake in which the next run takes everything from oldTotals to newTotals.
func newLakeWithChanges(t *testing.T) *testLake {
	l := newLake(t, orders)
	l.write("raw/1.csv", header+"1,10,2025-01-01\n2,0,2025-01-01\n")
	l.run()
	l.write("raw/1.csv", header+"1,20,2025-01-01\n2,0,2025-01-01\n")
	l.write("raw/2.csv", header+"3,5,2025-01-02\n4,0,2025-01-02\n")
	return l
}

const oldTotals, newTotals = "2|1|1|10", "4|2|2|25"

func (l *testLake) expectNextRunCompletes() {
	l.run()
	l.expect(everything, newTotals)
	l.viewWithoutManifest("gold").expect("SELECT amount::BIGINT FROM total", "25")
	l.viewWithoutManifest("bronze").expect("SELECT count(*) FROM orders", "4")
}

func TestAFailureOfAnyCallInTheCommitPhaseLeavesTheLakeOldOrNew(t *testing.T) {
	base := newLakeWithChanges(t)
	for _, isApplied := range []bool{false, true} {
		for call := int64(1); ; call++ {
			l, faulty := base.clone(), &faultyStore{failingCall: call, isApplied: isApplied}
			runErr := l.runOnStore(func(local store.Store) store.Store {
				faulty.Store = local
				return faulty
			})
			if faulty.callCount.Load() < call {
				require.NoError(t, runErr)
				require.Greater(t, call, int64(6))
				break
			}
			totals, err := l.query(everything)
			require.NoError(t, err)
			switch {
			case runErr == nil:
				require.Equal(t, []string{newTotals}, totals, "call %d", call)
			case isApplied:
				require.Subset(t, []string{oldTotals, newTotals}, totals, "call %d", call)
			default:
				require.Equal(t, []string{oldTotals}, totals, "call %d", call)
			}
			l.expectNextRunCompletes()
		}
	}
}

func TestAKillWhileAKilledRunIsRestoredLosesNothing(t *testing.T) {
	base := newLakeWithChanges(t)
	for changeCount := int64(0); len(base.glob("gold/total/_delta_log/*.json")) < 2; changeCount++ {
		killed := base.clone()
		require.ErrorIs(t, killed.runUnlocked(changeCount), errKilled)
		if len(killed.glob("gold/total/_delta_log/*.json")) == 2 {
			base = killed
		}
	}
	const stagedTableCount = 4
	for changeCount := range int64(stagedTableCount + 1) {
		l := base.clone()
		require.ErrorIs(t, l.runUnlocked(changeCount), errKilled)
		l.expect(everything, oldTotals)
		l.expectNextRunCompletes()
	}
}
