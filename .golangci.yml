version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Output goes through a buffer whose last flush is checked, and these files are only read.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close, (io.Closer).Close]
    modernize:
      disable: [stringsbuilder]
    gocyclo:
      min-complexity: 25
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    rules:
      - path: _test\.go
        linters: [lll]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/launchfit/launchfit]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
