package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Tools are ordinary methods, so these tests simply call them.

func open(t *testing.T, file string) *Store {
	t.Helper()
	store, err := Open(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

func orderOf(lines ...NewLine) NewOrder {
	return NewOrder{Customer: "reader@example.com", Lines: lines, Shipping: Standard}
}

func wantStock(t *testing.T, store *Store, sku SKU, want int) {
	t.Helper()
	var got int
	if err := store.db.QueryRow(`SELECT stock FROM books WHERE sku = ?`, sku).Scan(&got); err != nil || got != want {
		t.Errorf("%s has %d in stock (error %v), want %d", sku, got, err, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestSearchBooks(t *testing.T) {
	store := open(t, "")
	for search, want := range map[Search][]SKU{
		{Query: "TAGORE", Limit: 10}:                {"BK-201", "BK-202"},
		{Query: "tagore", Limit: 1}:                 {"BK-201"},
		{Query: "tagore", Limit: 10, Genre: Poetry}: {"BK-201"},
		{Query: " austen  pride ", Limit: 10}:       {"BK-204"},
		{Query: "%", Limit: 10}:                     nil,
		{Query: "g_tanjali", Limit: 10}:             nil,
		{Query: "' OR ''='", Limit: 10}:             nil,
	} {
		books, err := store.SearchBooks(t.Context(), search)
		var got []SKU
		for _, book := range books {
			got = append(got, book.SKU)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, %v; want %v", search, got, err, want)
		}
	}
}

func TestOrderIsAllOrNothing(t *testing.T) {
	store := open(t, "")
	_, err := store.PlaceOrder(t.Context(), orderOf(NewLine{"BK-201", 2}, NewLine{"BK-208", 4}))
	wantError(t, err, "BK-208 has 3 in stock")
	_, err = store.PlaceOrder(t.Context(), orderOf(NewLine{"BK-201", 2}, NewLine{"BK-999", 1}))
	wantError(t, err, "no book has the SKU BK-999")
	wantStock(t, store, "BK-201", 12)

	order, err := store.PlaceOrder(t.Context(), orderOf(NewLine{"BK-201", 2}, NewLine{"BK-208", 3}))
	if err != nil || order.ID != "PT-1043" || order.Total != 2*19900+3*22500 {
		t.Errorf("got %+v, %v", order, err)
	}
	wantStock(t, store, "BK-201", 10)
	wantStock(t, store, "BK-208", 0)
}

func TestParallelOrdersNeverOversell(t *testing.T) {
	file := filepath.Join(t.TempDir(), "shop.db")
	for name, stores := range map[string][]*Store{
		"in memory":               {open(t, "")},
		"two servers on one file": {open(t, file), open(t, file)},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				buyers sync.WaitGroup
				sold   atomic.Int32
			)
			for i := range 40 {
				buyers.Go(func() {
					if _, err := stores[i%len(stores)].PlaceOrder(t.Context(), orderOf(NewLine{"BK-207", 1})); err != nil {
						wantError(t, err, "has 0 in stock")
					} else {
						sold.Add(1)
					}
				})
			}
			buyers.Wait()
			if sold.Load() != 5 {
				t.Errorf("sold %d of 5 copies", sold.Load())
			}
			wantStock(t, stores[0], "BK-207", 0)
		})
	}
}

func TestCancellingTwiceRestocksOnce(t *testing.T) {
	store := open(t, "")
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			if order, err := store.CancelOrder(t.Context(), "PT-1042", Reason{"Too slow."}); err != nil || order.Status != Cancelled {
				t.Errorf("got %+v, %v", order, err)
			}
		})
	}
	callers.Wait()
	wantStock(t, store, "BK-205", 9+3)
}

func TestCancelRefusals(t *testing.T) {
	store := open(t, "")
	_, err := store.CancelOrder(t.Context(), "PT-1041", Reason{"Too slow."})
	wantError(t, err, "has been shipped")
	wantStock(t, store, "BK-201", 12)
	if _, err := store.CancelOrder(t.Context(), "PT-9999", Reason{"Too slow."}); !errors.Is(err, ErrNoSuchOrder) {
		t.Errorf("got %v, want ErrNoSuchOrder", err)
	}
}

// If an interrupted call closed the connection, an in-memory store would be lost.
func TestAbandonedCallsLoseNothing(t *testing.T) {
	store := open(t, "")
	for i := range 300 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*3*time.Microsecond)
		if _, err := store.PlaceOrder(ctx, orderOf(NewLine{"BK-201", 1}, NewLine{"BK-206", 1})); err == nil {
			t.Error("sold a book that is out of stock")
		}
		cancel()
	}
	wantStock(t, store, "BK-201", 12)
}

func TestFileKeepsDataAcrossRuns(t *testing.T) {
	file := filepath.Join(t.TempDir(), "100% #1 shop.db")
	first := open(t, file)
	order, err := first.PlaceOrder(t.Context(), orderOf(NewLine{"BK-204", 5}))
	if err != nil {
		t.Fatal(err)
	}
	first.Close()
	if _, err := os.Stat(file); err != nil {
		t.Error(err)
	}

	second := open(t, file)
	if again, err := second.OrderStatus(t.Context(), order.ID); err != nil || again.Total != order.Total {
		t.Errorf("got %+v, %v; want %+v", again, err, order)
	}
	wantStock(t, second, "BK-204", 15)
}

func TestOtherSchemasAreRefused(t *testing.T) {
	for version, want := range map[string]string{"9": "its schema is version 9", "0": "another program's tables"} {
		file := filepath.Join(t.TempDir(), "shop.db")
		if _, err := open(t, file).db.Exec("PRAGMA user_version = " + version); err != nil {
			t.Fatal(err)
		}
		_, err := Open(t.Context(), file)
		wantError(t, err, want)
	}
}
