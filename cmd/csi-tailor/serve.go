package main

import (
	"log/slog"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/csi-tailor/csi-tailor/internal/server"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
)

func newServeCommand() *cobra.Command {
	var o server.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the admission webhook",
		Long:  "Run the admission webhook. The chart in charts/csi-tailor sets these flags and registers it.",
		Example: `  # Serve with your own certificate, and only log what would change
  csi-tailor serve --tls-cert-dir ./certs --mode audit`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.Validate(); err != nil {
				return err
			}
			log := logr.FromSlogHandler(slog.NewJSONHandler(terminal.JSONLines{To: cmd.ErrOrStderr()}, nil))
			crlog.SetLogger(log)
			klog.SetLogger(log)
			log.Info("starting", "version", currentVersion(), "mode", o.Mode)
			return server.Run(cmd.Context(), o, log)
		},
	}
	const day = 24 * time.Hour
	flags := cmd.Flags()
	flags.StringVar(&o.Kubeconfig, "kubeconfig", "", "Path to a kubeconfig; by default $KUBECONFIG, ~/.kube/config or the pod's ServiceAccount")
	flags.StringVar(&o.BindAddress, "bind-address", "", "IP address to serve the webhook on; by default all")
	flags.IntVar(&o.Port, "port", 9443, "Port to serve the webhook on")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", ":8080", `Address of /metrics, or "0" for none`)
	flags.StringVar(&o.HealthAddress, "health-probe-bind-address", ":8081", `Address of /healthz and /readyz, or "0" for none`)
	flags.StringVar(&o.Mode, "mode", "enforce", "enforce, or audit to only log the patches for objects not yet tailored")
	flags.StringSliceVar(&o.ExtraRules, "extra-rules", nil, "Rules that are off by default, to run on opted-in objects too")
	flags.BoolVar(&o.Events, "events", true, "Record events on the objects that are tailored, refused or stale")
	flags.DurationVar(&o.ShutdownDelay, "shutdown-delay", 0, "How long to go on serving after SIGTERM")
	flags.StringVar(&o.CertDir, "tls-cert-dir", "", "Directory with tls.crt and tls.key, which are reloaded when they change")
	flags.StringVar(&o.CASecret, "ca-secret", "", "NAMESPACE/NAME of the Secret to keep a self-managed CA in")
	flags.StringVar(&o.WebhookConfiguration, "webhook-configuration", "", "With --ca-secret: the MutatingWebhookConfiguration whose caBundle to keep current")
	flags.StringVar(&o.DNSName, "dns-name", "", "With --ca-secret: the name that the API server calls, SERVICE.NAMESPACE.svc")
	flags.DurationVar(&o.CADuration, "ca-duration", 365*day, "With --ca-secret: the CA's lifetime")
	flags.DurationVar(&o.LeafDuration, "leaf-duration", 7*day, "With --ca-secret: a serving certificate's lifetime")
	addOverrideFlags(cmd, &o.Overrides)
	complete(cmd, "mode", "enforce", "audit")
	return cmd
}
