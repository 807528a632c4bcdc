package pattern

import "testing"

func TestPortable(t *testing.T) {
	for expr, want := range map[string]bool{
		`^[A-Z]{2}-\d+(?:\.\w+)?$`: true, `^\\p\\0$`: true, `[\[\]a-]`: true, `[\--9]`: true, `a--b&&c`: true, `^\w{1,64}$`: true, `^[a-z]{1,255}$`: true,

		`^\p{L}+$`: false, `[\P{Nd}_]`: false, `(?<year>\d{4})`: false, `\0`: false, `[^\0]`: false,
		`[[a]`: false, `[a[]`: false, `[\\[]`: false, `[a&&b]`: false, `[+--]`: false, `[a~~b]`: false, `^\w{1,255}$`: false,
	} {
		if err := Check(expr); err != nil {
			t.Error(err)
		} else if got := Portable(expr); got != want {
			t.Errorf("Portable(%#q) = %v", expr, got)
		}
	}
}
