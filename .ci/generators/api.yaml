openapi: 3.0.3
info: {title: Pets, version: "1"}
paths:
  /pets:
    post:
      operationId: addPet
      parameters: [{name: limit, in: query, schema: {type: integer, format: int32}}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
      responses: {"200": {description: ok, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}}
components:
  schemas:
    Owner: {type: object, required: [name], properties: {name: {type: string, minLength: 1}}}
    Pet:
      type: object
      required: [name, nick, status]
      properties:
        name: {type: string}
        nick: {type: string, nullable: true}
        note: {type: string, nullable: true}
        age: {type: integer, format: int64}
        born: {type: string, format: date}
        seen: {type: string, format: date-time}
        every: {type: string, format: duration}
        site: {type: string, format: uri}
        mail: {type: string, format: email}
        id: {type: string, format: uuid}
        status: {type: string, enum: [available, sold]}
        size: {type: string, enum: [s, m]}
        tags: {type: array, items: {type: string}}
        toys: {type: array, nullable: true, items: {type: string}}
        owner: {$ref: '#/components/schemas/Owner'}
        labels: {type: object, additionalProperties: {type: string}}
        any: {}
        legs: {type: integer, default: 4}
