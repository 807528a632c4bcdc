package rate

import (
	"strconv"
	"testing"
	"time"
)

func TestABucketRefillsEvenly(t *testing.T) {
	var table Table
	now, limit, ada := time.Now(), Limit{3, time.Minute}, Key{Caller: "ada"}
	for i, step := range []struct{ after, want time.Duration }{
		{0, 0}, {0, 0}, {0, 0}, {0, 20 * time.Second},
		{5 * time.Second, 15 * time.Second}, // A refused call is not counted.
		{15 * time.Second, 0}, {0, 20 * time.Second},
		{time.Hour, 0}, {0, 0}, {0, 0}, {0, 20 * time.Second}, // A bucket holds no more than its limit.
	} {
		now = now.Add(step.after)
		if wait, take := table.Wait(ada, limit, now), table.Take(ada, limit, now); wait != step.want || take != step.want {
			t.Errorf("step %d: Wait gave %v and Take %v; want %v", i, wait, take, step.want)
		}
	}
}

func TestManyCallersUseBoundedMemoryAndResetNoLimit(t *testing.T) {
	var table Table
	now, limit, ada := time.Now(), Limit{2, time.Hour}, Key{Caller: "ada"}
	table.Take(ada, limit, now)
	table.Take(ada, limit, now)
	for i := range 2 * maxBuckets {
		if wait := table.Take(Key{Caller: strconv.Itoa(i)}, limit, now); wait != 0 {
			t.Fatalf("newcomer %d has to wait %v", i, wait)
		}
	}
	if len(table.refilledAt) != maxBuckets {
		t.Errorf("the table holds %d; want %d", len(table.refilledAt), maxBuckets)
	}
	if table.Take(ada, limit, now) == 0 {
		t.Error("the caller who had used up most was forgotten")
	}
}
