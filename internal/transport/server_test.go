package transport

import (
	"strconv"
	"testing"

	"github.com/mcpgen/mcpgen/internal/share"
)

func TestHowManyStreamsMayBeOpen(t *testing.T) {
	for name, test := range map[string]struct {
		account func(i int) string
		want    int
	}{
		"one for each caller": {strconv.Itoa, 4096},
		"local callers":       {func(int) string { return share.Everything }, 4096},
		"one caller":          {func(int) string { return "ada" }, fewStreams + 768/2},
	} {
		s, open := NewServer(nil, DefaultConfig()), 0
		for i := range 5000 {
			if _, ok := s.takeStream(new(share.Hold), test.account(i)); ok {
				open++
			}
		}
		if open != test.want {
			t.Errorf("%s: %d streams opened; want %d", name, open, test.want)
		}
	}
}
