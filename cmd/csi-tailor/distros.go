package main

import (
	"github.com/spf13/cobra"

	"github.com/csi-tailor/csi-tailor/internal/reference"
)

func newDistrosCommand() *cobra.Command {
	return newPrintCommand("distros", "List the known distros, their kubelet roots and how each is recognised", reference.Distros)
}
