version: "2"
run:
  build-tags: [release, kubelet, promtool, flux]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, noctx, nolintlint, revive, testifylint, unconvert, unparam, usestdlibvars]
  settings:
    testifylint:
      disable: [float-compare, require-error]
    nolintlint:
      require-explanation: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/csi-tailor/csi-tailor]
