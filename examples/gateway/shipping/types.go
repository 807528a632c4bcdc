package shipping

// SendParcelInput is the arguments of SendParcel.
type SendParcelInput struct {
	// Where it goes.
	Address string `json:"address" jsonschema:"minLength=1"`
	// The API's default is "standard".
	Speed Speed `json:"speed,omitempty"`
}

// Speed is how soon a parcel arrives.
//
//mcp:enum
type Speed string

// The speeds.
const (
	SpeedStandard Speed = "standard"
	SpeedExpress  Speed = "express"
)

// TrackParcelInput is the arguments of TrackParcel.
type TrackParcelInput struct {
	ID string `json:"id" jsonschema:"example=P-1"`
}
