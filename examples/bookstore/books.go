package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

// SKU is a book's code in the catalogue.
//
//mcp:schema pattern=^BK-[0-9]+$,example=BK-204
type SKU string

// ISBN is the 13 digits under a book's bar code, without hyphens.
//
//mcp:schema pattern=^97[89][0-9]{10}$,example=9780000002044
type ISBN string

// Paise is an amount in hundredths of a rupee.
type Paise int64

// Genre is the shelf that a book stands on.
//
//mcp:enum
type Genre string

// The genres.
const (
	Fiction Genre = "fiction"
	Mystery Genre = "mystery"
	Poetry  Genre = "poetry"
	Science Genre = "science"
)

// Book is a title in the catalogue.
type Book struct {
	SKU    SKU    `json:"sku"`
	ISBN   ISBN   `json:"isbn"`
	Title  string `json:"title"`
	Author string `json:"author"`
	Genre  Genre  `json:"genre"`
	Price  Paise  `json:"price_paise"`
	// How many copies can be ordered now.
	Stock int `json:"stock"`
}

// Search says which books to find.
type Search struct {
	// Words from the title or the author's name. A book must have them all.
	Query string `json:"query" jsonschema:"minLength=1,maxLength=200"`
	Genre Genre  `json:"genre,omitempty"`
	// The most books to return.
	Limit int `json:"limit" jsonschema:"minimum=1,maximum=50,default=10"`
}

// SearchBooks finds books in the catalogue, in order of title.
//
//mcp:tool
//mcp:hints readonly closedworld
//mcp:app app/books.html
func (s *Store) SearchBooks(ctx context.Context, in Search) ([]Book, error) {
	words, err := json.Marshal(strings.Fields(in.Query))
	if err != nil {
		return nil, err
	}
	// Unlike LIKE, instr has no wildcards: a % or _ in the query is just text.
	return s.books(ctx, `
		WHERE ? IN ('', genre) AND NOT EXISTS (
			SELECT 1 FROM json_each(?) AS word WHERE instr(lower(title || ' ' || author), lower(word.value)) = 0)
		ORDER BY title LIMIT ?`, in.Genre, string(words), in.Limit)
}

// Shelf says which part of the catalogue to list.
type Shelf struct {
	Genre Genre `json:"genre,omitempty"`
	// The most books on a page.
	Limit int `json:"limit" jsonschema:"minimum=1,maximum=200,default=50"`
}

// ListBooks lists the whole catalogue, or one genre, a page at a time.
//
//mcp:tool
//mcp:hints readonly closedworld
//mcp:view sku title author genre price_paise stock
//mcp:select sku title author
//mcp:page after
func (s *Store) ListBooks(ctx context.Context, in Shelf, after SKU) (books []Book, next SKU, err error) {
	// A page begins after a key, so books that are added or sold meanwhile do not move it.
	// One book more than the limit shows whether there is another page.
	books, err = s.books(ctx, `WHERE ? IN ('', genre) AND sku > ? ORDER BY sku LIMIT ?`, in.Genre, after, in.Limit+1)
	if len(books) > in.Limit {
		books, next = books[:in.Limit], books[in.Limit-1].SKU
	}
	return books, next, err
}

// Book is the catalogue's entry for an ISBN.
//
//mcp:resource books://{isbn}
func (s *Store) Book(ctx context.Context, isbn ISBN) (Book, error) {
	books, err := s.books(ctx, `WHERE isbn = ?`, isbn)
	if err != nil {
		return Book{}, err
	}
	if len(books) == 0 {
		return Book{}, runtime.Errorf("ISBN %s: %w", isbn, runtime.ErrNotFound)
	}
	return books[0], nil
}

// ISBNs suggests those that begin with what the user has typed.
//
//mcp:complete book isbn
//mcp:complete recommend isbn
func (s *Store) ISBNs(ctx context.Context, typed string) ([]string, error) {
	books, err := s.books(ctx, `WHERE instr(isbn, ?) = 1 ORDER BY isbn LIMIT 100`, typed)
	var isbns []string
	for _, book := range books {
		isbns = append(isbns, string(book.ISBN))
	}
	return isbns, err
}

// books returns the books that a constant SQL clause selects.
func (s *Store) books(ctx context.Context, clause string, args ...any) ([]Book, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT sku, isbn, title, author, genre, price_paise, stock FROM books `+clause, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var books []Book
	for rows.Next() {
		var b Book
		if err := rows.Scan(&b.SKU, &b.ISBN, &b.Title, &b.Author, &b.Genre, &b.Price, &b.Stock); err != nil {
			return nil, err
		}
		books = append(books, b)
	}
	return books, rows.Err()
}
