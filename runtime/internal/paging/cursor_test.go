package paging

import "testing"

// Replicas of different releases run side by side during an upgrade, so the format must not drift.
func TestTheFormatOfACursor(t *testing.T) {
	c := Cursor{Tie: 7, After: "PT-1041", Skip: 300, Run: 2, Last: digestOf([]byte(`{"id":1}`))}
	if got, want := c.String(), "AAAAB6wCAgN8khTu91BULTEwNDG1MphX"; got != want || c.size() != len(want) {
		t.Errorf("got %s with size %d, want %s", got, c.size(), want)
	}
}

func TestEveryMistypedCharacterIsNoticed(t *testing.T) {
	text := Cursor{Tie: 7, After: "1041", Skip: 50, Run: 1}.String()
	for i := range text {
		for char := range byte(128) {
			if mistyped := text[:i] + string(rune(char)) + text[i+1:]; mistyped != text {
				if c, err := Parse(mistyped, 7); err == nil {
					t.Fatalf("%q is read as %+v", mistyped, c)
				}
			}
		}
	}
}

func FuzzCursorRoundTrip(f *testing.F) {
	f.Add(uint32(1), "", uint32(0), uint32(0))
	f.Add(uint32(2), "a\xffb", uint32(1_000_000), uint32(3))
	f.Add(uint32(3), "x", uint32(1), uint32(2))
	f.Fuzz(func(t *testing.T, tie uint32, after string, skip, run uint32) {
		c := Cursor{Tie: tie, After: after, Skip: int(skip >> 1)}
		if c.Skip > 0 {
			c.Run, c.Last = int(run>>1), digestOf([]byte(after))
		}
		isValid := c.Skip == 0 || 0 < c.Run && c.Run <= c.Skip
		if got, err := Parse(c.String(), tie); isValid != (err == nil) || isValid && got != c || c.size() != len(c.String()) {
			t.Fatalf("%+v is read as %+v, %v", c, got, err)
		}
	})
}
