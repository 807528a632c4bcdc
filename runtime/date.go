package runtime

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"
)

// Date is a day of the calendar, with no time of day and no zone. In JSON it
// is a string of format "date", such as "2027-01-02".
//
// The zero Date is not a valid day. It cannot be marshaled or stored in a
// database. Where a date may be missing, use a *Date or the omitzero option.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

var errNotDate = errors.New(`must be a date, such as "2027-01-02"`)

// ParseDate reads a date written as YYYY-MM-DD. The day must exist.
func ParseDate(s string) (Date, error) {
	t, err := time.Parse(time.DateOnly, s)
	if err != nil {
		return Date{}, fmt.Errorf("%w; got %.40q", errNotDate, s)
	}
	return DateOf(t), nil
}

// DateOf returns the day on which t falls in its own location.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date{year, month, day}
}

// String returns the date as YYYY-MM-DD.
func (d Date) String() string {
	return fmt.Sprintf("%04d-%02d-%02d", d.Year, d.Month, d.Day)
}

// In returns the first instant of the day in loc. That is midnight, unless a
// change of clocks skipped it; then it is the first instant after the change.
func (d Date) In(loc *time.Location) time.Time {
	d = d.AddDays(0) // January 32 is February 1, as for time.Date.
	t := d.midnight(loc)
	zoneStart, zoneEnd := t.ZoneBounds()
	if DateOf(t).Compare(d) < 0 {
		// Midnight was skipped, and time.Date chose the evening before.
		return zoneEnd
	}
	if before := zoneStart.Add(-1); !zoneStart.IsZero() && DateOf(before) == d {
		// Midnight came twice, and time.Date chose the second.
		return d.midnight(time.FixedZone(before.Zone())).In(loc)
	}
	return t
}

func (d Date) midnight(loc *time.Location) time.Time {
	return time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, loc)
}

// IsZero reports whether d is the zero Date.
func (d Date) IsZero() bool { return d == Date{} }

// AddDays returns the date n days after d, or before it if n is negative.
func (d Date) AddDays(n int) Date {
	d.Day += n
	return DateOf(d.midnight(time.UTC))
}

// Compare returns -1 if d is before other, +1 if it is after, and 0 if they
// are the same day.
func (d Date) Compare(other Date) int {
	return cmp.Or(
		cmp.Compare(d.Year, other.Year),
		cmp.Compare(d.Month, other.Month),
		cmp.Compare(d.Day, other.Day),
	)
}

// MarshalText writes the date as YYYY-MM-DD. It fails for a Date that
// [ParseDate] could not read back.
func (d Date) MarshalText() ([]byte, error) {
	if d.IsZero() {
		return nil, errors.New("the date is not set; use a pointer or omitzero where it may be missing")
	}
	t := d.midnight(time.UTC)
	if DateOf(t) != d || d.Year < 0 || d.Year > 9999 {
		return nil, fmt.Errorf("%s is not a day of the years 0000 to 9999", d)
	}
	return t.AppendFormat(make([]byte, 0, len(time.DateOnly)), time.DateOnly), nil
}

// UnmarshalText reads a date as [ParseDate] does. On error d is unchanged.
func (d *Date) UnmarshalText(text []byte) error {
	parsed, err := ParseDate(string(text))
	if err != nil {
		return err
	}
	*d = parsed
	return nil
}

// Scan implements [database/sql.Scanner] for a column that holds YYYY-MM-DD
// text or a time. A column that may be NULL needs a *Date or a sql.Null[Date].
func (d *Date) Scan(src any) error {
	switch src := src.(type) {
	case time.Time:
		*d = DateOf(src)
		return nil
	case string:
		return d.UnmarshalText([]byte(src))
	case []byte:
		return d.UnmarshalText(src)
	case nil:
		return errors.New("cannot scan NULL into a Date; use a *Date or a sql.Null[Date]")
	default:
		return fmt.Errorf("cannot scan %T into a Date", src)
	}
}

// Value implements [driver.Valuer]. The value is YYYY-MM-DD text, because a
// driver may move a time.Time to another zone, and so to another day.
func (d Date) Value() (driver.Value, error) {
	text, err := d.MarshalText()
	if err != nil {
		return nil, err
	}
	return string(text), nil
}
