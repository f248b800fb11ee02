version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    misspell:
      ignore-rules:
        # ELF's relocations with an addend.
        - rela
  exclusions:
    rules:
      # A deferred Close is for what is only read. Code that writes checks its Close.
      - linters: [errcheck]
        source: ^\s*defer .*\.Close\(\)

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
