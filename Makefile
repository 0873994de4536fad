# Each target installs the pinned tools that it needs into .cache.

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/csi-tailor/Chart.yaml)
# RACE=1 turns on the race detector, which needs a C compiler.
RACE ?=

export CGO_ENABLED := $(if $(RACE),1,0)
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
TEST := go test $(if $(RACE),-race) -count=1 -timeout=40m

.PHONY: build demo test tools lint

build: ## Build bin/csi-tailor
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/csi-tailor

demo: tools ## Show the webhook at work on a throwaway API server
	@go run ./e2e/demo

test: tools ## Run the unit tests and the API server tests
	@test -d ../shared/corpus || echo 'WARNING: there is no ../shared/corpus, so the tests on upstream drivers are SKIPPED'
	$(TEST) ./...

tools:
	@for tool in control-plane helm3 helm4; do hack/tool.sh $$tool >/dev/null || exit; done

lint: ## Run go vet and golangci-lint
	go vet ./...
	"$$(hack/tool.sh golangci-lint)/golangci-lint" run
