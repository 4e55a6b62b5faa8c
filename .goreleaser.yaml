# Release archives. Try it with: goreleaser release --snapshot --clean
version: 2
project_name: launchfit

env:
  - CGO_ENABLED=0

before:
  hooks:
    - sh -ec 'bash .ci/notices > NOTICES'
    - mkdir -p completions
    - sh -ec 'for shell in bash zsh fish; do go run -trimpath ./cmd/launchfit completion $shell > completions/launchfit.$shell; done'
    - sh -ec 'go run -trimpath ./cmd/launchfit completion powershell > completions/launchfit.ps1'

builds:
  # On 64-bit Linux these link to glibc, even without cgo, so that they can load the CUDA driver.
  - &build
    id: default
    main: ./cmd/launchfit
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, linux_arm_7, darwin_amd64, darwin_arm64, windows_amd64]
  # These need no C library, and cannot load the driver.
  - <<: *build
    id: static
    tags: [nogpu]
    targets: [linux_amd64, linux_arm64]

archives:
  - &archive
    id: default
    ids: [default]
    name_template: "launchfit_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, NOTICES, README.md, docs, examples, completions]
  - <<: *archive
    id: static
    ids: [static]
    name_template: "launchfit_{{ .Version }}_{{ .Os }}_{{ .Arch }}_static"

checksum:
  name_template: checksums.txt

release:
  draft: true
