package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/csi-tailor/csi-tailor/internal/doctor"
)

func newDoctorCommand() *cobra.Command {
	var options doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is wrong with a cluster's CSI drivers, and how to mend it",
		Long: `Read the cluster and list what keeps its CSI drivers from working, worst first.
It changes nothing and needs no webhook. It exits 1 if it finds anything worse than advice.`,
		Example: `  # Check the whole cluster
  csi-tailor doctor

  # List the findings' ids
  csi-tailor doctor -o json | jq -r '.findings[].id'`,
		Args: cobra.NoArgs,
	}
	output := addOutputFlag(cmd, "text", "json")
	addOverrideFlags(cmd, &options.Overrides)
	connection := addConnectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := options.Overrides.Validate(); err != nil {
			return err
		}
		client, err := connection.client()
		if err != nil {
			return err
		}
		options.Namespace, options.Progress = *connection.Namespace, cmd.ErrOrStderr()
		options.Program, options.ConnectionFlags = strings.Fields(cmd.Root().DisplayName()), connection.words()
		report, err := doctor.Examine(cmd.Context(), client, options)
		if err != nil {
			return err
		}
		return printReport(cmd, output.value, report)
	}
	return cmd
}
