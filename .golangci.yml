version: "2"
linters:
  default: standard
  enable: [errorlint, gocyclo, misspell, nilerr, unconvert, unparam]
  settings:
    gocyclo:
      min-complexity: 30
    misspell:
      ignore-rules: [revnue, catagory]
  exclusions:
    presets: [std-error-handling]
