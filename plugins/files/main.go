// Command paddock-files is the Paddock plugin that reads, changes and searches files.
package main

import (
	"github.com/paddock-mcp/paddock/plugins/files/internal/tools"
	"github.com/paddock-mcp/paddock/sdk"
)

func main() { sdk.Main(tools.Plugin()) }
