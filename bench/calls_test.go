package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryServerAnswersEveryCallRightly(t *testing.T) {
	b := &bench{dir: t.TempDir(), only: regexp.MustCompile(""), servers: contestants}
	if err := b.buildServers(); err != nil {
		t.Fatal(err)
	}
	for _, c := range common() {
		for _, via := range []transport{stdio, plainHTTP} {
			for _, revision := range []string{newer, older} {
				if _, err := b.contest(c.over(via), revision, contestants, 0); err != nil {
					t.Error(err)
				}
			}
		}
	}
	for _, c := range others() {
		if _, err := b.contest(c, newer, libraries, 0); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryPageHasTheRightRows(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	near := slices.DeleteFunc(slices.Clone(pageCases), func(c pageCase) bool { return c.skip > 1000 })
	if _, err := b.measurePages(near); err != nil {
		t.Error(err)
	}
}

func TestEveryProtobufServerAnswersRightly(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	if err := b.buildProtoServers(); err != nil {
		t.Fatal(err)
	}
	for _, c := range protoCases() {
		if _, err := b.measureProto(c); err != nil {
			t.Error(err)
		}
	}
}

func TestWrongRepliesAreNoticed(t *testing.T) {
	const status = `{"order_id":"PT-1041","carrier":"Royal Mail","days":2}`
	right := `{"result":{"content":[{"text":"` + strings.ReplaceAll(status, `"`, `\"`) + `"}],"structuredContent":` + status + `}}`
	if err := smallCall().verify([]byte(right)); err != nil {
		t.Fatal(err)
	}
	for wrong, want := range map[string]string{
		strings.Replace(right, `"days":2`, `"days":3`, 1):   "expected the function's result",
		strings.Replace(right, `days\":2`, `days\":3`, 1):   "expected the function's result",
		`{"error":{"code":-32603,"message":"out of luck"}}`: "no result",
	} {
		if err := smallCall().verify([]byte(wrong)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", wrong, err, want)
		}
	}
}
