// Command snap puts MCP servers into the config files of AI assistants, repairs
// those files, and is itself the MCP server that it registers.
package main

import (
	"os"

	"snapback/cmd/cli"
)

func main() { os.Exit(cli.Main()) }
