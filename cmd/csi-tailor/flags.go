package main

import (
	"github.com/spf13/cobra"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
)

func addOverrideFlags(cmd *cobra.Command, overrides *cluster.Overrides) {
	cmd.Flags().StringVar(&overrides.Distro, "distro", "", "Take every node for this distro instead of recognising it")
	cmd.Flags().StringVar(&overrides.KubeletRoot, "kubelet-root", "", "The kubelet root of every node, whatever is detected")
	var names []string
	for _, distro := range cluster.Distros() {
		names = append(names, distro.Name)
	}
	complete(cmd, "distro", names...)
}

func complete(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
