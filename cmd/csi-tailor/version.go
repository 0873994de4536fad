package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by make; go install leaves it to the module's version.
var version string

func currentVersion() string {
	if info, known := debug.ReadBuildInfo(); version == "" && known {
		return info.Main.Version
	}
	return version
}

func newVersionCommand() *cobra.Command {
	return newPrintCommand("version", "Print the version", func() string {
		return fmt.Sprintf("csi-tailor %s %s/%s\n", currentVersion(), runtime.GOOS, runtime.GOARCH)
	})
}
