package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// table prints a heading and the head of a table, whose first columns are text.
func table(title string, textColumns int, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", textColumns) + strings.Repeat("|--:", len(columns)-textColumns) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// figure rounds x for a table. Zero stands for what was not measured.
func figure(x float64) string {
	switch {
	case x == 0 || math.IsNaN(x) || math.IsInf(x, 0):
		return "–"
	case x < 1:
		return strconv.FormatFloat(x, 'f', 2, 64)
	case x < 9.95:
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	text := strconv.FormatFloat(x, 'f', 0, 64)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func micros(d time.Duration) string { return figure(float64(d) / float64(time.Microsecond)) }
func millis(d time.Duration) string { return figure(float64(d) / float64(time.Millisecond)) }
func megabytes(bytes int64) string  { return figure(float64(bytes) / 1e6) }

func ratio(a, b time.Duration) string {
	if a == 0 || b == 0 {
		return figure(0)
	}
	return figure(float64(a)/float64(b)) + "×"
}

// verdict states a target, and whether it was missed. Zero stands for none.
func verdict(target float64, met bool) string {
	if target == 0 {
		return figure(0)
	}
	if met {
		return fmt.Sprintf("%g×", target)
	}
	return fmt.Sprintf("**%g×, missed**", target)
}

// percentile returns the value that p percent of values do not exceed, or zero.
func percentile[T cmp.Ordered](values []T, p int) (value T) {
	if len(values) > 0 {
		value = slices.Sorted(slices.Values(values))[(len(values)-1)*p/100]
	}
	return value
}

func median[T cmp.Ordered](values []T) T { return percentile(values, 50) }
