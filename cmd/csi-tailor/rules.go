package main

import (
	"github.com/spf13/cobra"

	"github.com/csi-tailor/csi-tailor/internal/reference"
)

func newRulesCommand() *cobra.Command {
	return newPrintCommand("rules", "List the rules, with the drivers and provisioners that they know", reference.Rules)
}
