// Package types has a tool with a field of each well-known type, so that they are tested against the libraries themselves.
package types

//go:generate go tool mcpgen

import (
	"database/sql"
	"encoding/json"
	"log/slog"
	"math/big"
	"net/netip"
	"net/url"
	"time"

	"cloud.google.com/go/civil"
	"github.com/go-faster/jx"
	gofrs "github.com/gofrs/uuid/v5"
	"github.com/google/go-github/v93/github"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/oapi-codegen/nullable"
	oapi "github.com/oapi-codegen/runtime/types"
	"github.com/shopspring/decimal"
	"gorm.io/datatypes"
	"gorm.io/gorm"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8s "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/mcpgen/mcpgen/runtime"
)

// Row has every type. Each field is left out of a result unless it was sent.
//
//mcp:allow untyped
type Row struct {
	Time      time.Time                `json:",omitzero"`
	Duration  time.Duration            `json:",omitzero"`
	URL       url.URL                  `json:",omitzero"`
	Raw       json.RawMessage          `json:",omitzero"`
	Number    json.Number              `json:",omitzero"`
	BigInt    *big.Int                 `json:",omitzero"`
	BigFloat  *big.Float               `json:",omitzero"`
	BigRat    *big.Rat                 `json:",omitzero"`
	Addr      netip.Addr               `json:",omitzero"`
	Prefix    netip.Prefix             `json:",omitzero"`
	Level     slog.Level               `json:",omitzero"`
	SQLString sql.NullString           `json:",omitzero"`
	SQLOf     sql.Null[int]            `json:",omitzero"`
	Date      runtime.Date             `json:",omitzero"`
	Nullable  runtime.Nullable[string] `json:",omitzero"`

	CivilDate     civil.Date          `json:",omitzero"`
	UUID          uuid.UUID           `json:",omitzero"`
	NullUUID      uuid.NullUUID       `json:",omitzero"`
	GofrsUUID     gofrs.UUID          `json:",omitzero"`
	GofrsNullUUID gofrs.NullUUID      `json:",omitzero"`
	Decimal       *decimal.Decimal    `json:",omitzero"`
	NullDecimal   decimal.NullDecimal `json:",omitzero"`
	GitHubTime    github.Timestamp    `json:",omitzero"`
	JXRaw         jx.Raw

	PgText        pgtype.Text
	PgBool        pgtype.Bool
	PgInt2        pgtype.Int2
	PgInt4        pgtype.Int4
	PgInt8        pgtype.Int8
	PgUint32      pgtype.Uint32
	PgUint64      pgtype.Uint64
	PgFloat4      pgtype.Float4
	PgFloat8      pgtype.Float8
	PgNumeric     pgtype.Numeric
	PgTimestamp   pgtype.Timestamp
	PgTimestamptz pgtype.Timestamptz
	PgDate        pgtype.Date
	PgTime        pgtype.Time
	PgInterval    pgtype.Interval
	PgUUID        pgtype.UUID

	K8sTime        metav1.Time
	K8sMicroTime   metav1.MicroTime
	K8sDuration    *metav1.Duration
	K8sFields      *metav1.FieldsV1
	K8sExtension   *k8s.RawExtension
	K8sIntOrString *intstr.IntOrString
	K8sQuantity    *resource.Quantity

	GormDeletedAt gorm.DeletedAt
	GormDate      datatypes.Date               `json:",omitzero"`
	GormTime      datatypes.Time               `json:",omitzero"`
	GormJSON      datatypes.JSON               `json:",omitzero"`
	GormMap       datatypes.JSONMap            `json:",omitzero"`
	GormSlice     datatypes.JSONSlice[string]  `json:",omitzero"`
	GormTyped     datatypes.JSONType[Settings] `json:",omitzero"`
	GormPointer   datatypes.JSONType[*Settings]
	GormURL       datatypes.URL     `json:",omitzero"`
	GormUUID      datatypes.UUID    `json:",omitzero"`
	GormBinUUID   datatypes.BinUUID `json:",omitzero"`
	GormNull      datatypes.NullInt64

	OAPIDate     *oapi.Date
	OAPIDuration *oapi.Duration
	OAPIEmail    oapi.Email                  `json:",omitempty"`
	OAPIUUID     *oapi.UUID                  `json:",omitempty"`
	OAPINullable nullable.Nullable[string]   `json:",omitempty" jsonschema:"maxLength=3"`
	OAPIObject   nullable.Nullable[Settings] `json:",omitempty"`
}

// Settings is a struct inside a generic type.
type Settings struct {
	Volume int    `json:"volume" jsonschema:"maximum=11"`
	Secret string `json:"secret,omitempty" jsonschema:"writeOnly"`
}

// Product is a model of GORM.
type Product struct {
	gorm.Model
	Name  string
	Owner oapi.Email
	// Note may be null, but must be sent.
	Note nullable.Nullable[string]
	// Sold has a type that mcpgen does not know, and that writes null when it has no value.
	Sold Stamp `json:",omitempty" jsonschema:"type=string"`
}

// Stamp is a time that may be missing.
type Stamp struct{ gorm.DeletedAt }

// MarshalJSON writes the time, or null.
func (s Stamp) MarshalJSON() ([]byte, error) { return s.DeletedAt.MarshalJSON() }

// Tools keeps the last row that it was sent.
type Tools struct{ Last Row }

// Echo returns its row.
//
//mcp:tool
//mcp:allow large-schema any-result
func (t *Tools) Echo(row Row) Row {
	t.Last = row
	return row
}

// Create returns a product as a database would.
//
//mcp:tool
func Create(p Product) Product {
	p.ID = 1
	return p
}
