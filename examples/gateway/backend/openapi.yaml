openapi: 3.1.0
info: {title: Shipping, version: "1"}
security:
  - token: []
paths:
  /parcels:
    post:
      operationId: sendParcel
      summary: Sends a parcel, and returns its ID.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Parcel"}
      responses:
        "201": &parcel
          description: The parcel
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Parcel"}
  /parcels/{id}:
    get:
      operationId: trackParcel
      summary: Tells where a parcel is.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string, examples: [P-1]}}
      responses:
        "200": *parcel
        "404": {description: There is no such parcel.}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  schemas:
    Parcel:
      type: object
      required: [id, address, status]
      properties:
        id: {type: string, readOnly: true}
        address: {type: string, minLength: 1, description: Where it goes.}
        speed: {type: string, enum: [standard, express], default: standard}
        status: {type: string, readOnly: true}
