package apiserver_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/cert-manager/cert-manager/pkg/controller/cainjector"
	"github.com/cert-manager/cert-manager/pkg/util/pki"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

const serviceName = "csi-tailor.csi-tailor.svc"

// handshake returns the chain by which a caBundle vouches for a replica.
func handshake(t *testing.T, replica *apiserver.Replica, bundle string) (leaf, ca string) {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(bundle))
	connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: serviceName}}).DialContext(t.Context(), "tcp", replica.Address)
	require.NoError(t, err)
	defer connection.Close()
	chain := connection.(*tls.Conn).ConnectionState().VerifiedChains[0]
	return chain[0].SerialNumber.String(), chain[1].SerialNumber.String()
}

func TestSelfManagedCertificatesRenewWithoutAFailure(t *testing.T) {
	install(t, cluster.Helm4, "--set", "certificates.selfManaged.leafDuration=24s,certificates.selfManaged.caDuration=72s")
	replicas, err := cluster.Serve(t.Context(), 2)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(caBundle(t), "BEGIN"), "two replicas agree on one CA")
	_, current := handshake(t, replicas[0], caBundle(t))

	// untilNewCA keeps calling on fresh connections, and returns the leaves seen under the old CA.
	untilNewCA := func() int {
		leaves := map[string]bool{}
		// Each round trusts the bundle of the round before, like an API server that lags.
		lagging := caBundle(t)
		eventually(t, func() error {
			var cas []string
			for _, replica := range replicas {
				cluster.Service.Disconnect()
				time.Sleep(100 * time.Millisecond) // For the API server to see its idle connection close.
				require.NoError(t, cluster.Probe(t.Context()))
				leaf, ca := handshake(t, replica, lagging)
				if cas = append(cas, ca); ca == current {
					leaves[leaf] = true
				}
			}
			if lagging = caBundle(t); cas[0] == current || cas[0] != cas[1] {
				return errors.New("the old CA is still in use")
			}
			current = cas[0]
			return nil
		})
		return len(leaves)
	}
	assert.Greater(t, untilNewCA(), 2, "each replica renews its leaf before the CA's turn comes")
	assert.Equal(t, 2, strings.Count(caBundle(t), "BEGIN"), "the old CA stays until it expires")

	kubectl(t, "delete", "secret", "csi-tailor-ca", "-n", apiserver.Name)
	untilNewCA()

	kubectl(t, "patch", "mutatingwebhookconfiguration", apiserver.Name, "--type=json", "-p", `[{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"}]`)
	cluster.Service.Disconnect()
	eventually(t, func() error { return cluster.Probe(t.Context()) })
}

// testCA signs serving certificates, as cert-manager's controller or a user would.
type testCA struct {
	pem   []byte
	issue func(dir string) (serial string)
}

func newCA(t *testing.T) testCA {
	sign := func(template *x509.Certificate, ca *tls.Certificate) (tls.Certificate, []byte, []byte) {
		key, err := pki.GenerateECPrivateKey(256)
		require.NoError(t, err)
		template.NotBefore, template.NotAfter, template.BasicConstraintsValid = time.Now().Add(-time.Hour), time.Now().Add(time.Hour), true
		if ca == nil {
			ca = &tls.Certificate{Leaf: template, PrivateKey: key}
		}
		certificatePEM, certificate, err := pki.SignCertificate(template, ca.Leaf, key.Public(), ca.PrivateKey)
		require.NoError(t, err)
		keyPEM, err := pki.EncodePKCS8PrivateKey(key)
		require.NoError(t, err)
		return tls.Certificate{Leaf: certificate, PrivateKey: key}, certificatePEM, keyPEM
	}
	template := &x509.Certificate{IsCA: true, KeyUsage: x509.KeyUsageCertSign}
	template.Subject.CommonName = "test"
	ca, caPEM, _ := sign(template, nil)
	return testCA{caPEM, func(dir string) string {
		leaf, certificate, key := sign(&x509.Certificate{DNSNames: []string{serviceName}}, &ca)
		require.NoError(t, errors.Join(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600), os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600)))
		return leaf.Leaf.SerialNumber.String()
	}}
}

func ownSecretValues(t *testing.T, ca testCA) []string {
	file := filepath.Join(t.TempDir(), "ca.crt")
	require.NoError(t, os.WriteFile(file, ca.pem, 0o600))
	return []string{"--set", "certificates.mode=secret,certificates.secret.name=mine", "--set-file", "certificates.secret.caBundle=" + file}
}

// checkServesFiles does the kubelet's part, writing the Secret's files and then replacing them.
func checkServesFiles(t *testing.T, ca testCA, secret string) {
	assert.Equal(t, secret, kubectl(t, "get", "deployment", apiserver.Name, "-n", apiserver.Name, "-o", "jsonpath={..secretName}").Stdout)
	dir := t.TempDir()
	ca.issue(dir)
	replicas, err := cluster.Serve(t.Context(), 1, "--tls-cert-dir", dir)
	require.NoError(t, err)
	renewed := ca.issue(dir)
	eventually(t, func() error {
		if leaf, _ := handshake(t, replicas[0], caBundle(t)); leaf != renewed {
			return errors.New("it serves the old certificate")
		}
		return nil
	})
	cluster.Service.Disconnect()
	eventually(t, func() error { return cluster.Probe(t.Context()) })
}

func TestOwnSecret(t *testing.T) {
	ca := newCA(t)
	install(t, cluster.Helm3, ownSecretValues(t, ca)...)
	checkServesFiles(t, ca, "mine")
}

func TestCertManager(t *testing.T) {
	module := cli.Command{Path: "go", Dir: fixture.Path()}.Run(t.Context(), "list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager")
	require.NoError(t, module.Err)
	_, err := envtest.InstallCRDs(cluster.Config, envtest.CRDInstallOptions{
		Paths: []string{filepath.Join(strings.TrimSpace(module.Stdout), "deploy", "crds")}, ErrorIfPathMissing: true, MaxTime: time.Minute,
	})
	require.NoError(t, err)
	install(t, cluster.Helm4, "--set", "certificates.mode=cert-manager")
	rendered := render(t, cluster.Helm4, "--set", "certificates.mode=cert-manager", "-s", "templates/cert-manager.yaml").Stdout
	require.NoError(t, cluster.Kubectl.With([]byte(rendered)).Run(t.Context(), "replace", "--dry-run=server", "--validate=strict", "-f", "-").Err)

	types := runtime.NewScheme()
	require.NoError(t, errors.Join(scheme.AddToScheme(types), cmapi.AddToScheme(types)))
	injector, err := manager.New(rest.AddUserAgent(rest.CopyConfig(cluster.Config), "cainjector"), manager.Options{Scheme: types, Metrics: metricsserver.Options{BindAddress: "0"}})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	require.NoError(t, cainjector.RegisterAllInjectors(ctx, injector, cainjector.SetupOptions{
		EnableCertificatesDataSource: true, EnabledReconcilersFor: map[string]bool{cainjector.MutatingWebhookConfigurationName: true},
	}))
	stopped := make(chan error)
	go func() { stopped <- injector.Start(ctx) }()
	defer func() {
		stop()
		require.NoError(t, <-stopped)
	}()

	// cert-manager's controller does not run here; this is the Secret that it would write.
	ca := newCA(t)
	secret := kubectl(t, "get", "certificate", apiserver.Name, "-n", apiserver.Name, "-o", "jsonpath={.spec.secretName}").Stdout
	_, err = cluster.Client.CoreV1().Secrets(apiserver.Name).Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: secret, Annotations: map[string]string{cmapi.CertificateNameKey: apiserver.Name}},
		Data:       map[string][]byte{"ca.crt": ca.pem},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	eventually(t, func() error {
		if bundle := caBundle(t); bundle != string(ca.pem) {
			return fmt.Errorf("the caBundle is %q", bundle)
		}
		return nil
	})
	checkServesFiles(t, ca, secret)
}
