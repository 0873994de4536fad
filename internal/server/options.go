package server

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/csi-tailor/csi-tailor/internal/certs"
	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// Options are the flags of csi-tailor serve.
type Options struct {
	Kubeconfig     string
	BindAddress    string
	Port           int
	MetricsAddress string
	HealthAddress  string
	Mode           string
	Events         bool
	ExtraRules     []string
	Overrides      cluster.Overrides
	ShutdownDelay  time.Duration

	CertDir string
	// CASecret is NAMESPACE/NAME.
	CASecret                 string
	WebhookConfiguration     string
	DNSName                  string
	CADuration, LeafDuration time.Duration
}

// minLeafDuration leaves time to renew and hand over, which are checked every second.
const minLeafDuration = 15 * time.Second

// Validate reports every mistake.
func (o Options) Validate() error {
	errs := []error{o.Overrides.Validate()}
	check := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	check(o.Mode == string(tailor.Enforce) || o.Mode == string(tailor.Audit), "--mode: %q is neither enforce nor audit", o.Mode)
	for _, rule := range o.extraRules() {
		check(slices.Contains(rules.Known(), rule), "--extra-rules: %q is not one of the rules %v", rule, rules.Known())
	}
	check(o.Port > 0 && o.Port < 1<<16, "--port: %d is not between 1 and 65535", o.Port)
	check(o.BindAddress == "" || net.ParseIP(o.BindAddress) != nil, "--bind-address: %q is not an IP address", o.BindAddress)
	check(validAddress(o.MetricsAddress), `--metrics-bind-address: %q is not HOST:PORT, :PORT or "0"`, o.MetricsAddress)
	check(validAddress(o.HealthAddress), `--health-probe-bind-address: %q is not HOST:PORT, :PORT or "0"`, o.HealthAddress)
	check(o.ShutdownDelay >= 0, "--shutdown-delay: %s is negative", o.ShutdownDelay)
	check((o.CertDir == "") != (o.CASecret == ""), "--tls-cert-dir, --ca-secret: set exactly one, to serve your own certificate or a self-managed one")
	if o.CASecret != "" {
		secret := o.managed().Secret
		check(secret.Namespace != "" && secret.Name != "", "--ca-secret: %q is not NAMESPACE/NAME", o.CASecret)
		check(o.WebhookConfiguration != "", "--webhook-configuration: required with --ca-secret")
		check(o.DNSName != "", "--dns-name: required with --ca-secret")
		check(o.LeafDuration >= minLeafDuration, "--leaf-duration: %s is under %s", o.LeafDuration, minLeafDuration)
		check(o.CADuration >= 3*o.LeafDuration, "--ca-duration: %s is under three times --leaf-duration", o.CADuration)
	}
	return errors.Join(errs...)
}

func (o Options) extraRules() (extra []rules.Rule) {
	for _, name := range o.ExtraRules {
		extra = append(extra, rules.Rule(name))
	}
	return extra
}

func validAddress(address string) bool {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	return err == nil || address == "0"
}

func (o Options) managed() certs.ManagedOptions {
	namespace, name, _ := strings.Cut(o.CASecret, "/")
	return certs.ManagedOptions{
		Secret: types.NamespacedName{Namespace: namespace, Name: name}, WebhookConfiguration: o.WebhookConfiguration,
		DNSName: o.DNSName, CADuration: o.CADuration, LeafDuration: o.LeafDuration,
	}
}
