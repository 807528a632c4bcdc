package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/bench/shop"
)

const (
	pagedServer = "mcpgen-paged"
	pageLength  = 50
)

// pageCase is a call for the rows that follow the first skip.
type pageCase struct {
	name, tool string
	skip       int
	most       float64 // how many times the first case's cost it may have, or zero
}

var pageCases = []pageCase{
	{name: "50 rows, without pages", tool: "fifty"},
	{name: "A slice of 100,000 rows, first page", tool: "sliced", most: 2},
	{name: "A slice of 100,000 rows, last page", tool: "sliced", skip: 100_000 - pageLength},
	{name: "An endless iterator, first page", tool: "endless"},
	{name: "An endless iterator, after 1,000 rows", tool: "endless", skip: 1000},
	{name: "An endless iterator, after 10,000 rows", tool: "endless", skip: 10_000},
	{name: "An endless iterator, after 100,000 rows", tool: "endless", skip: 100_000},
}

// page is the structured content of any of these calls.
type page struct {
	Result, Items []shop.Line
	Next          string `json:"next_cursor"`
}

// pages compares a page with a result of the same rows that has no pages.
func (b *bench) pages() error {
	entrants, err := b.measurePages(pageCases)
	if err != nil {
		return err
	}
	table("A page of 50 rows, on stdio", 1, "Call", "Server CPU, µs", "÷ without pages", "Target", "Peak memory, MB")
	plain := median(entrants[0].cpu)
	for i, c := range pageCases {
		cpu := median(entrants[i].cpu)
		row(c.name, micros(cpu), ratio(cpu, plain), verdict(c.most, float64(cpu) <= c.most*float64(plain)), megabytes(entrants[i].memory))
	}
	return nil
}

// measurePages starts a server for each case, and has them take turns.
func (b *bench) measurePages(cases []pageCase) (entrants []*entrant, err error) {
	if err := b.build(pagedServer, "servers/paged"); err != nil {
		return nil, err
	}
	for _, c := range cases {
		call, err := b.pageCall(c)
		if err != nil {
			return nil, err
		}
		server, conn, err := b.startPagedServer()
		if err != nil {
			return nil, err
		}
		defer server.stop()
		entrants = append(entrants, withOneCaller(server, conn, call))
	}
	return entrants, b.takeTurns(entrants)
}

func (b *bench) startPagedServer() (*process, *connection, error) {
	server, err := start(b.path(pagedServer), "", stdio)
	if err != nil {
		return nil, nil, err
	}
	conn, err := connect(server, stdio, newer)
	if err != nil {
		server.stop()
	}
	return server, conn, err
}

func (b *bench) pageCall(c pageCase) (call, error) {
	arguments := "{}"
	if c.skip > 0 {
		cursor, err := b.cursorAfter(c.tool, c.skip)
		if err != nil {
			return call{}, err
		}
		arguments = fmt.Sprintf(`{"cursor":%q}`, cursor)
	}
	want := make([]shop.Line, pageLength)
	for i := range want {
		want[i] = shop.NumberedLine(c.skip + i)
	}
	return toolCall(c.name, c.tool, arguments, func(r result) error {
		var got page
		err := json.Unmarshal(r.StructuredContent, &got)
		return errors.Join(err, expect(slices.Equal(slices.Concat(got.Result, got.Items), want), "the page's rows"))
	}), nil
}

// cursorAfter reads so many rows from a server of its own, which is not measured.
func (b *bench) cursorAfter(tool string, rows int) (cursor string, err error) {
	server, conn, err := b.startPagedServer()
	if err != nil {
		return "", err
	}
	defer server.stop()
	for rows > 0 && err == nil {
		next := toolCall(tool, tool, fmt.Sprintf(`{"cursor":%q,"limit":%d}`, cursor, rows), func(r result) error {
			var got page
			err := json.Unmarshal(r.StructuredContent, &got)
			cursor, rows = got.Next, rows-len(got.Items)
			return errors.Join(err, expect(len(got.Items) > 0 && cursor != "", "rows and a cursor"))
		})
		err = (&caller{connection: conn, call: next, frame: conn.request(1, next)}).once()
	}
	return cursor, err
}
