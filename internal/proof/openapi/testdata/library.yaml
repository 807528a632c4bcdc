openapi: 3.0.3
info: {title: Library, version: "1"}
servers:
  - url: https://library.example/v1
security:
  - staff: []
paths:
  /books:
    get:
      operationId: listBooks
      summary: Lists books
      security: [{reader: []}]
      parameters:
        - {name: genre, in: query, schema: {type: array, items: {type: string, enum: [crime, poetry, no]}}}
        - {name: years, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: words, in: query, style: pipeDelimited, explode: false, schema: {type: array, items: {type: string}}}
        - {name: price, in: query, style: deepObject, explode: true, schema: {type: object, properties: {min: {type: number}, max: {type: number}}}}
        - {name: "page[size]", in: query, schema: {type: integer, minimum: 0, exclusiveMinimum: true, default: 20}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: lent, in: query, schema: {type: boolean, nullable: true}}
        - {name: near, in: query, content: {application/json: {schema: {type: object, properties: {shelf: {type: integer}}}}}}
        - {name: X-Branch, in: header, schema: {type: string}}
      responses: &ok
        "200": {description: Done, content: {application/xml: {}, application/json: {}}}
    post:
      operationId: addBook
      summary: Adds a book
      requestBody:
        required: true
        content:
          application/xml: {schema: {$ref: "#/components/schemas/Book"}}
          application/json: {schema: {$ref: "#/components/schemas/Book"}}
      responses: *ok
  /books/newest:
    get: {summary: Gets the newest book, security: [], responses: *ok}
  /books/{isbn}:
    parameters:
      - $ref: "#/components/parameters/isbn"
    get: {operationId: getBook, summary: Gets a book, responses: *ok}
    put:
      operationId: replaceBook
      summary: Replaces a book
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}}
      responses: *ok
    patch:
      operationId: updateBook
      summary: Changes a book
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Details"}}}}
      responses: *ok
    delete:
      operationId: removeBook
      summary: Removes a book
      parameters: [{name: key, in: query, required: true, schema: {type: string}}]
      responses: *ok
  /shelves/{floors}/{rows}:
    get:
      operationId: getShelves
      summary: Gets shelves
      parameters:
        - {name: floors, in: path, required: true, style: label, explode: true, schema: {type: array, items: {type: integer}}}
        - {name: rows, in: path, required: true, style: matrix, schema: {type: array, items: {type: string}}}
      responses: *ok
  /loans:
    post:
      operationId: lend
      summary: Lends books
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [member]
              properties:
                member: {type: string}
                pin: {type: string, format: password}
                isbn: {type: array, items: {type: string}}
                days: {type: integer, default: 21}
      responses: *ok
  /scans:
    post:
      operationId: addScan
      summary: Adds scanned pages
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [pages]
              properties:
                title: {type: string}
                place: {type: object, properties: {shelf: {type: integer}}}
                pages: {type: array, items: {type: string, format: binary}}
      responses: *ok
  /fines:
    post:
      operationId: payFine
      summary: Pays a fine
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf: [{$ref: "#/components/schemas/Card"}, {$ref: "#/components/schemas/Cash"}]
              discriminator: {propertyName: kind, mapping: {card: "#/components/schemas/Card", cash: "#/components/schemas/Cash"}}
      responses: *ok
components:
  securitySchemes:
    staff: {type: http, scheme: bearer}
    reader: {type: apiKey, in: header, name: X-Reader}
    admin: {type: apiKey, in: query, name: key}
  parameters:
    isbn: {name: isbn, in: path, required: true, schema: {type: string}}
  schemas:
    Details:
      type: object
      properties:
        title: {type: string}
        copies: {type: integer, default: 1}
        note: {type: string, nullable: true}
        tags: {type: array, items: {type: string}}
        extra: {nullable: true}
        source: {type: object, properties: {name: {type: string}}, additionalProperties: true}
        series: {$ref: "#/components/schemas/Series"}
    Series:
      type: object
      nullable: true
      properties:
        name: {type: string}
        parent: {$ref: "#/components/schemas/Series"}
    Book:
      allOf:
        - $ref: "#/components/schemas/Details"
        - type: object
          required: [id, isbn]
          properties:
            id: {type: integer, readOnly: true}
            isbn: {type: string}
    Card: {type: object, required: [kind], properties: {kind: {type: string}, cents: {type: integer}, number: {type: string}}}
    Cash: {type: object, required: [kind], properties: {kind: {type: string}, cents: {type: integer}}}
