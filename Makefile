# Each target installs what it needs, and says so.

MODULES  := . sdk $(wildcard plugins/*)
PLUGINS  := $(patsubst plugins/%/main.go,%,$(wildcard plugins/*/main.go))
EXAMPLES := $(patsubst %/go.mod,%,$(wildcard sdk/examples/*/go.mod))
SYSTEMS  := darwin/arm64 darwin/amd64 linux/arm64 linux/amd64
# The packages whose own tests run goroutines side by side.
CONCURRENT := ./sdk/... ./plugins/files/internal/grep $(addprefix ./core/internal/,approval audit dispatch job plugin/... secret/... server settings/... undo web/...)
LINT     := .tools/golangci-lint-v2.15.0

BIN      ?= bin
DIST     ?= dist
VERSION  ?= $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' core/internal/version/version.go)
LDFLAGS  := -s -w -X github.com/paddock-mcp/paddock/core/internal/version.Version=$(VERSION)
# One way of compiling for every target, so that they share Go's cache.
export GOFLAGS += -trimpath
BUILD    := CGO_ENABLED=0 go build $(BUILDFLAGS) -ldflags='$(LDFLAGS)'
FUZZTIME ?= 30s
PYTHON   ?= /usr/bin/python3

.PHONY: build rehearsal rehearse demo install test lint standalone cross fuzz vuln bench soak parity dist generate needs clean

build: ## the six programs, in bin/
	@$(BUILD) -o $(BIN)/ ./core/cmd/...
	@set -e; for plugin in $(PLUGINS); do $(BUILD) -o $(BIN)/paddock-$$plugin ./plugins/$$plugin; done

rehearsal: ## the programs for Linux with macOS's decisions, and a stand-in sandbox-exec, in bin/rehearsal/
	@$(MAKE) -s build BIN=$(BIN)/rehearsal BUILDFLAGS='-tags rehearsal'
	@$(BUILD) -o $(BIN)/rehearsal/ ./core/internal/rehearsal/sandbox-exec

rehearse: needs rehearsal ## the end-to-end tests, against the rehearsal
	PADDOCK_BIN=$(abspath $(BIN))/rehearsal CGO_ENABLED=0 go test -short -count=1 -timeout=30m ./test

needs:
	@scripts/need tmux git unzip

demo: needs build ## a tour of the real server, in a scratch home
	@PADDOCK_BIN=$(BIN) CGO_ENABLED=0 go run ./test/demo

install: build ## a copy in ~/.local/share/paddock, and the client's entry; ARGS='--client cursor'
	@$(BIN)/paddock install $(ARGS)

test: needs build ## every module's tests, end-to-end ones included; RACE=1 repeats some with the race detector
	PADDOCK_BIN=$(abspath $(BIN)) CGO_ENABLED=0 go test -count=1 -timeout=30m work
	$(if $(RACE),CGO_ENABLED=1 go test -race -short -count=1 -timeout=30m $(CONCURRENT))
	@set -e; for example in $(EXAMPLES); do (cd $$example && GOWORK=off CGO_ENABLED=0 go test ./...); done

lint: $(LINT) ## gofmt, go vet and golangci-lint, for Linux and macOS
	@unformatted=$$(gofmt -l core plugins release sdk test *.go); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	@set -e; for os in linux darwin; do \
		export GOOS=$$os CGO_ENABLED=0; echo "lint for $$os"; \
		go vet work; \
		$(LINT) run $(addsuffix /...,$(addprefix ./,$(MODULES))); \
		for example in $(EXAMPLES); do (cd $$example && export GOWORK=off && go vet ./... && $(abspath $(LINT)) run ./...); done; \
	done
	@GOOS=linux CGO_ENABLED=0 $(LINT) run --build-tags rehearsal ./core/internal/platform ./sdk

$(LINT):
	@echo "installing golangci-lint into .tools/"
	GOBIN=$(abspath .tools) CGO_ENABLED=0 go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(@:.tools/golangci-lint-%=%)
	@mv .tools/golangci-lint $@

standalone: ## each module builds, and is tidy, without the workspace
	@set -e; for module in $(MODULES) $(EXAMPLES); do \
		echo "standalone $$module"; (cd $$module && export GOWORK=off CGO_ENABLED=0 && go build -o /dev/null ./... && go mod tidy -diff); \
	done

cross: ## the code that depends on the processor compiles for each system
	@set -e; for system in $(SYSTEMS); do \
		echo "build for $$system"; GOOS=$${system%/*} GOARCH=$${system#*/} CGO_ENABLED=0 go build -o /dev/null ./core/cmd/paddock-fence ./sdk/internal/fsop ./core/internal/rehearsal/...; \
	done

fuzz: ## each fuzz target in turn, for FUZZTIME
	@scripts/fuzz $(FUZZTIME)

vuln: ## known vulnerabilities in what the programs call, Go's own library included
	CGO_ENABLED=0 go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 $(ARGS) work

bench: build ## speed beside bash, cat and rg; PEERS=1 adds two servers from npm
	@scripts/need rg=ripgrep pdftotext=poppler-utils
	@PADDOCK_BIN=$(BIN) CGO_ENABLED=0 go run ./test/bench $(if $(PEERS),-peers) $(ARGS)

soak: needs build ## the long form of the stress tests; SEED picks the run
	PADDOCK_BIN=$(abspath $(BIN)) CGO_ENABLED=0 go test ./test -v -count=1 -timeout=60m -run Soak -soak.calls=20000 -soak.kills=100 -soak.seed=$(or $(SEED),1)

parity: build ## CPython's and Go's own tests give the same results bare and fenced; not as root
	@$(PYTHON) -c 'import test.test_os' 2>/dev/null || scripts/need python3-testsuite=lib$(notdir $(realpath $(PYTHON)))-testsuite
	PADDOCK_BIN=$(abspath $(BIN)) CGO_ENABLED=0 go test ./test -v -count=1 -timeout=60m -run TestParity -parity.python=$(PYTHON)

dist: ## archives, the bundle and their sums, in dist/; signed if SIGN_IDENTITY is set
	@rm -rf $(DIST)/build $(DIST)/paddock-*
	@set -e; for system in $(SYSTEMS); do \
		echo "build for $$system"; \
		GOOS=$${system%/*} GOARCH=$${system#*/} $(MAKE) -s build BIN=$(DIST)/build/$${system%/*}-$${system#*/} BUILDFLAGS=-buildvcs=false; \
	done
	$(if $(SIGN_IDENTITY),release/sign $(DIST)/build/darwin-*)
	@CGO_ENABLED=0 go run ./release $(VERSION) $(DIST)

generate: build ## the protocol's Go code (needs protoc), the tool snapshot and docs/tools.md
	go generate ./sdk/...
	PADDOCK_BIN=$(abspath $(BIN)) go test ./test -run TestCatalogue -update

clean:
	rm -rf bin dist .tools
