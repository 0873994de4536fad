package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	cmtls "github.com/cert-manager/cert-manager/pkg/server/tls"
	"github.com/cert-manager/cert-manager/pkg/server/tls/authority"
	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// ManagedOptions configures self-managed certificates.
type ManagedOptions struct {
	// Secret holds the CA. Its contents belong to cert-manager's library.
	Secret types.NamespacedName
	// WebhookConfiguration is the one whose caBundle is kept current.
	WebhookConfiguration     string
	DNSName                  string
	CADuration, LeafDuration time.Duration
}

// managed has cert-manager's library keep a CA and sign leaves, and adds what
// the library leaves out: telling the API server, and waiting until it knows.
type managed struct {
	ManagedOptions
	*handover
	client kubernetes.Interface
	signer *cmtls.DynamicSource
}

// SelfManaged returns a source that needs nothing else in the cluster.
func SelfManaged(config *rest.Config, client kubernetes.Interface, options ManagedOptions) Source {
	return &managed{
		ManagedOptions: options, client: client,
		// A leaf is renewed with a third of its life left, and must be replaced well within that.
		handover: &handover{settle: min(maxSettle, options.LeafDuration/6)},
		signer: &cmtls.DynamicSource{
			DNSNames: []string{options.DNSName}, RetryInterval: 200 * time.Millisecond,
			Authority: &authority.DynamicAuthority{
				SecretNamespace: options.Secret.Namespace, SecretName: options.Secret.Name,
				SecretLabels: map[string]string{"app.kubernetes.io/managed-by": "csi-tailor"},
				RESTConfig:   config, CommonName: "csi-tailor-ca", CADuration: options.CADuration, LeafDuration: options.LeafDuration,
			},
		},
	}
}

func (m *managed) Start(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	wake := make(chan struct{}, 1)
	watch := func(client rest.Interface, resource string, name types.NamespacedName, kind runtime.Object) cache.Store {
		notify := func() {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			// RBAC allows a list or watch of one name only with this selector.
			ListerWatcher: cache.NewListWatchFromClient(client, resource, name.Namespace, fields.OneTermEqualSelector("metadata.name", name.Name)),
			ObjectType:    kind,
			Handler:       cache.ResourceEventHandlerFuncs{AddFunc: func(any) { notify() }, UpdateFunc: func(_, _ any) { notify() }},
		})
		group.Go(func() error {
			informer.RunWithContext(ctx)
			return nil
		})
		return store
	}
	secrets := watch(m.client.CoreV1().RESTClient(), "secrets", m.Secret, &corev1.Secret{})
	configurations := watch(m.client.AdmissionregistrationV1().RESTClient(), "mutatingwebhookconfigurations",
		types.NamespacedName{Name: m.WebhookConfiguration}, &admissionv1.MutatingWebhookConfiguration{})

	group.Go(func() error { return m.signer.Start(ctx) })
	group.Go(func() error {
		// The library does not announce a new leaf.
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-wake:
			case <-tick.C:
			}
			err := m.reconcile(ctx, only[*corev1.Secret](secrets), only[*admissionv1.MutatingWebhookConfiguration](configurations))
			// A conflict is another replica doing the same.
			if err != nil && !apierrors.IsConflict(err) && ctx.Err() == nil {
				logr.FromContextOrDiscard(ctx).Error(err, "keeping the caBundle current")
			}
		}
	})
	return group.Wait()
}

func only[T runtime.Object](store cache.Store) T {
	var object T
	if items := store.List(); len(items) > 0 {
		object, _ = items[0].(T)
	}
	return object
}

func (m *managed) reconcile(ctx context.Context, secret *corev1.Secret, configuration *admissionv1.MutatingWebhookConfiguration) error {
	if configuration == nil || len(configuration.Webhooks) == 0 {
		m.waitFor(fmt.Errorf("the MutatingWebhookConfiguration %s does not exist", m.WebhookConfiguration))
		return nil
	}
	now := time.Now()
	var known []*x509.Certificate
	for _, webhook := range configuration.Webhooks {
		known = append(known, parseBundle(webhook.ClientConfig.CABundle)...)
	}
	needed := m.servingCA()
	if secret != nil {
		needed = append(needed, parseBundle(secret.Data[corev1.TLSCertKey])...)
	}
	trusted := mergeBundle(known, needed, now)
	bundle := encodeBundle(trusted)
	if slices.ContainsFunc(configuration.Webhooks, func(w admissionv1.MutatingWebhook) bool { return !bytes.Equal(w.ClientConfig.CABundle, bundle) }) {
		m.waitFor(fmt.Errorf("the caBundle of %s is not current", m.WebhookConfiguration))
		return m.publish(ctx, configuration, bundle)
	}
	var newest *tls.Certificate
	if m.signer.Healthy() {
		newest, _ = m.signer.GetCertificate(nil)
	}
	m.observe(newest, trusted, now)
	return nil
}

// publish touches only caBundle, so that it shares the object with Helm or kubectl.
func (m *managed) publish(ctx context.Context, configuration *admissionv1.MutatingWebhookConfiguration, bundle []byte) error {
	change := admissionapply.MutatingWebhookConfiguration(configuration.Name).WithResourceVersion(configuration.ResourceVersion)
	for _, webhook := range configuration.Webhooks {
		change.WithWebhooks(admissionapply.MutatingWebhook().WithName(webhook.Name).
			WithClientConfig(admissionapply.WebhookClientConfig().WithCABundle(bundle...)))
	}
	patch, err := json.Marshal(change)
	if err != nil || len(bundle) == 0 {
		return err
	}
	_, err = m.client.AdmissionregistrationV1().MutatingWebhookConfigurations().
		Patch(ctx, configuration.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: "csi-tailor"})
	return err
}
