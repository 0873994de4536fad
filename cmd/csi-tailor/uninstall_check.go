package main

import (
	"github.com/spf13/cobra"

	"github.com/csi-tailor/csi-tailor/internal/status"
)

func newUninstallCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall-check",
		Short: "List the objects that depend on the webhook",
		Long:  "List the tailored objects in all namespaces, and exit 1 if there is any. The chart's uninstallGuard runs this.",
		Args:  cobra.NoArgs,
	}
	connection := addConnectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := connection.client()
		if err != nil {
			return err
		}
		dependents, err := status.ReadDependents(cmd.Context(), client)
		if err != nil {
			return err
		}
		return printReport(cmd, "text", dependents)
	}
	return cmd
}
