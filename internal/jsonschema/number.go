package jsonschema

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// Decimal is an exact number: sign × digits × 10^exponent. It is never written
// out in full, so 1e9999999 is as cheap as 1.
type Decimal struct {
	sign     int
	digits   string // with no zero at either end
	exponent *big.Int
}

// ParseDecimal reads a valid JSON number.
func ParseDecimal(text string) Decimal {
	d := Decimal{sign: 1, exponent: new(big.Int)}
	text, negative := strings.CutPrefix(strings.ToLower(text), "-")
	if negative {
		d.sign = -1
	}
	text, exponent, _ := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if d.digits = strings.TrimRight(digits, "0"); d.digits == "" {
		return Decimal{exponent: d.exponent}
	}
	d.exponent.SetString(cmp.Or(exponent, "0"), 10)
	d.exponent.Add(d.exponent, big.NewInt(int64(len(digits)-len(d.digits)-len(fraction))))
	return d
}

// IsInteger reports whether d has no fractional part.
func (d Decimal) IsInteger() bool { return d.exponent.Sign() >= 0 }

// Compare returns -1, 0 or 1 if d is less than, equal to or greater than other.
func (d Decimal) Compare(other Decimal) int {
	if d.sign != other.sign {
		return cmp.Compare(d.sign, other.sign)
	}
	return d.sign * cmp.Or(d.magnitude().Cmp(other.magnitude()), strings.Compare(d.digits, other.digits))
}

func (d Decimal) magnitude() *big.Int {
	return new(big.Int).Add(d.exponent, big.NewInt(int64(len(d.digits))))
}

// IsMultipleOf reports whether d is a multiple of step. Both must be positive.
func (d Decimal) IsMultipleOf(step Decimal) bool {
	shift := new(big.Int).Sub(d.exponent, step.exponent)
	if shift.Sign() < 0 {
		return false // the digits of d would have to end in a zero
	}
	a, _ := new(big.Int).SetString(d.digits, 10)
	b, _ := new(big.Int).SetString(step.digits, 10)
	a.Mul(a, new(big.Int).Exp(big.NewInt(10), shift, b))
	return a.Mod(a, b).Sign() == 0
}

// MaxDigits limits the numbers that are written out in full, as [Value.Rat] and the validator do.
const MaxDigits = 1000

// TooManyDigits reports whether the length or the exponent of a JSON number exceeds [MaxDigits].
func TooManyDigits(number string) bool {
	exponent := 0
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		exponent, _ = strconv.Atoi(number[i+1:]) // saturates
	}
	return len(number) > MaxDigits || exponent < -MaxDigits || exponent > MaxDigits
}

// Rat returns v for arithmetic. It returns nil if v is not a number or has too many digits.
func (v Value) Rat() *big.Rat {
	if v.Type != Number || TooManyDigits(v.Text) {
		return nil
	}
	r, _ := new(big.Rat).SetString(v.Text)
	return r
}
