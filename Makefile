MODULE   := github.com/paddock-mcp/paddock
MODULES  := . sdk $(wildcard plugins/*)
PLUGINS  := $(patsubst plugins/%/main.go,%,$(wildcard plugins/*/main.go))
BIN      ?= bin

.PHONY: build clean

build:
	CGO_ENABLED=0 go build -ldflags='-s -w' -o $(BIN)/ ./core/cmd/...
	@set -e; for plugin in $(PLUGINS); do \
		CGO_ENABLED=0 go build -ldflags='-s -w' -o $(BIN)/paddock-$$plugin ./plugins/$$plugin; \
	done

clean:
	rm -rf bin dist
