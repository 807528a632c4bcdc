package: oapi
output: oapi/types.go
generate:
  models: true
output-options:
  nullable-type: true
