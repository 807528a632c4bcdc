package taskstore_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// The file holds the column record of the rows that the released version (6c6db61)
// wrote for the test in pgtasks/upgrade_test.go.
func TestDecodeReadsAllOfWhatTheReleasedVersionWrote(t *testing.T) {
	records, err := os.ReadFile("testdata/released.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var task taskstore.Task
	for record := range bytes.Lines(records) {
		if task, err = taskstore.Decode(record); err != nil {
			t.Fatal(err)
		}
		again, err := taskstore.Encode(task)
		again = bytes.Replace(again, []byte(`,"claimTypes":{"/\"tenant\"":"int64"}`), nil, 1)
		if !bytes.Equal(again, bytes.TrimSpace(record)) {
			t.Errorf("read    %swrote %s (error %v)", record, again, err)
		}
	}
	if got := task.Caller.Claims["tenant"]; got != int64(1234567890123456789) {
		t.Errorf("the queued task's tenant is %v", got)
	}
}

func TestClaimsOfOtherTypesKeepTheirValues(t *testing.T) {
	type tenant struct {
		ID, Seats int64
		Key       uint64
	}
	data, err := taskstore.Encode(taskstore.Task{Caller: taskstore.Caller{Claims: map[string]any{"tenant": tenant{1234567890123456800, 5, 1<<64 - 1}}}})
	if err != nil {
		t.Fatal(err)
	}
	task, err := taskstore.Decode(data)
	want := map[string]any{"ID": int64(1234567890123456800), "Seats": 5.0, "Key": json.Number("18446744073709551615")}
	if got := task.Caller.Claims["tenant"]; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v (error %v), want %#v", got, err, want)
	}
}
