package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/manifest"
	"github.com/csi-tailor/csi-tailor/internal/rewrite"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

type rewriteOptions struct {
	rewrite.Options
	connection    connection
	overrides     cluster.Overrides
	paths         []string
	nodes, rules  string
	output        *choice
	check, strict bool
}

func newRewriteCommand() *cobra.Command {
	var o rewriteOptions
	cmd := &cobra.Command{
		Use:   "rewrite",
		Short: "Tailor manifests in files, with the webhook's rules",
		Long: `Tailor every DaemonSet, Deployment, StatefulSet and StorageClass that is not
disabled, and print the result. No file is changed.

With --distro, --kubelet-root or --nodes no cluster is needed; otherwise the
facts come from the current one, and from the values of its csi-tailor release.`,
		Example: `  # See what a driver needs on MicroK8s, and why
  csi-tailor rewrite -f driver.yaml --distro microk8s -o diff

  # Tailor a chart's output for the current cluster
  helm template nfs ./csi-driver-nfs | csi-tailor rewrite --strict | kubectl apply -f -

  # Write one node plugin for each root that the current cluster's nodes have
  csi-tailor rewrite -f driver.yaml --split-by-root >split.yaml

  # Fail a build if any manifest does not fit some saved Nodes
  csi-tailor rewrite -f manifests/ --nodes nodes.yaml --check`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q; name files with -f", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	cmd.Flags().StringArrayVarP(&o.paths, "filename", "f", nil, "A file, a folder, or - for standard input, which is the default; may be repeated")
	cmd.Flags().StringVar(&o.nodes, "nodes", "", "A file with the output of 'kubectl get nodes -o yaml'")
	cmd.Flags().StringVar(&o.rules, "rules", "", "Run only these rules, comma-separated; default stands for those that run unasked")
	cmd.Flags().BoolVar(&o.check, "check", false, "Exit 1 if anything would change or is refused; print a result only with -o")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "Print no result and exit 1 if anything is refused, for pipes and post-renderers")
	cmd.Flags().BoolVar(&o.SplitByRoot, "split-by-root", false, "Turn a DaemonSet whose nodes have different roots into one for each root")
	o.output = addOutputFlag(cmd, rewrite.Formats...)
	addOverrideFlags(cmd, &o.overrides)
	o.connection = addConnectionFlags(cmd)
	names := []string{tailor.DefaultRules}
	for _, rule := range rules.Known() {
		names = append(names, string(rule))
	}
	complete(cmd, "rules", names...)
	return cmd
}

func (o *rewriteOptions) run(cmd *cobra.Command) error {
	errs := []error{o.overrides.Validate()}
	if cmd.Flags().Changed("rules") {
		var err error
		if o.Rules, err = tailor.ParseRules(o.rules); err != nil {
			errs = append(errs, fmt.Errorf("--rules: %w", err))
		}
	}
	if len(o.paths) == 0 {
		if o.paths = []string{manifest.Stdin}; terminal.Is(cmd.InOrStdin()) {
			errs = append(errs, errors.New("name files with -f, or pipe manifests in"))
		}
	}
	if o.nodes == manifest.Stdin && slices.Contains(o.paths, manifest.Stdin) {
		errs = append(errs, errors.New("--nodes and -f cannot both read standard input"))
	}
	if o.SplitByRoot && (o.overrides.KubeletRoot != "" || o.overrides.Distro != "" && o.nodes == "") {
		errs = append(errs, errors.New("--split-by-root needs each node's own root: use the cluster or --nodes, and no --kubelet-root"))
	}
	if o.SplitByRoot && o.output.value == "jsonpatch" {
		errs = append(errs, errors.New("--split-by-root makes new objects, which -o jsonpatch cannot show"))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}

	files, err := manifest.Read(o.paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	inventory, err := o.inventory(cmd)
	if err != nil {
		return err
	}
	o.Facts, o.Namespace, o.ConnectionFlags = inventory.Facts(), *o.connection.Namespace, o.connection.words()
	result, err := rewrite.Run(files, o.Options)
	if err != nil {
		return err
	}
	return o.report(cmd, result)
}

func (o *rewriteOptions) inventory(cmd *cobra.Command) (cluster.Inventory, error) {
	if o.nodes != "" {
		return rewrite.ReadNodes(o.nodes, cmd.InOrStdin(), o.overrides)
	}
	inventory := cluster.Inventory{Overrides: o.overrides}
	if o.overrides != (cluster.Overrides{}) {
		return inventory, nil
	}
	client, err := o.connection.client()
	if err == nil {
		inventory, err = o.loadAsWebhook(cmd, client)
	}
	if err != nil {
		return inventory, fmt.Errorf("reading the cluster: %w\nto work without one, pass --distro, --kubelet-root or --nodes", err)
	}
	return inventory, nil
}

// loadAsWebhook reads the cluster with the installed webhook's values, so that the two agree.
func (o *rewriteOptions) loadAsWebhook(cmd *cobra.Command, client kubernetes.Interface) (cluster.Inventory, error) {
	installation, unread := cluster.FindInstallation(cmd.Context(), client)
	inventory, err := cluster.Load(cmd.Context(), client, installation.Overrides())
	if installation != nil {
		unread, o.ExtraRules = installation.Unread, installation.ExtraRules()
	}
	if err == nil && unread != nil {
		cmd.PrintErrln("warning: if the webhook has a distro or kubeletRoot value, pass it as a flag, since it cannot be read:", terminal.Line(unread.Error()))
	}
	return inventory, err
}

func (o *rewriteOptions) report(cmd *cobra.Command, result *rewrite.Result) error {
	for _, line := range result.Notices() {
		cmd.PrintErrln("warning:", line)
	}
	if o.strict && result.Refused() {
		return errProblems
	}
	for _, line := range result.Steps() {
		cmd.PrintErrln(line)
	}
	if !o.check || cmd.Flags().Changed("output") {
		out, err := result.Render(o.output.value, terminal.PainterFor(cmd.OutOrStdout()))
		if err == nil {
			_, err = cmd.OutOrStdout().Write(out)
		}
		if err != nil || !o.check {
			return err
		}
	}
	changed := result.Changed()
	for _, line := range changed {
		cmd.PrintErrln(line, "would change")
	}
	if len(changed) > 0 || result.Refused() {
		return errProblems
	}
	return nil
}
