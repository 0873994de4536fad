package apiserver_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

func TestPolicyNamesEveryFieldOfAnEntry(t *testing.T) {
	policy, err := os.ReadFile(fixture.Path("charts", "csi-tailor", "conditions", "only-ca-bundle.cel"))
	require.NoError(t, err)
	for _, kind := range []reflect.Type{reflect.TypeFor[admissionv1.MutatingWebhook](), reflect.TypeFor[admissionv1.WebhookClientConfig]()} {
		for field := range kind.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "caBundle" {
				assert.Regexp(t, `[.?]`+name+`\b`, string(policy))
			}
		}
	}
}

func TestServiceAccountChangesOnlyCABundle(t *testing.T) {
	if !strings.Contains(kubectl(t, "api-resources").Stdout, "ValidatingAdmissionPolicy") {
		t.Skip("SKIPPED: this Kubernetes has no ValidatingAdmissionPolicy")
	}
	for name, setUp := range map[string]func(*testing.T){
		"Helm": func(t *testing.T) { install(t, cluster.Helm3) },
		"kustomize": func(t *testing.T) {
			install(t, cluster.Helm4, "--set", "admissionPolicy.enabled=false")
			assert.Empty(t, kubectl(t, "get", "validatingadmissionpolicies", "-o", "name").Stdout)
			kubectl(t, "apply", "-k", fixture.Path("manifests", "admission-policy"))
			t.Cleanup(func() {
				require.NoError(t, cluster.Kubectl.Run(context.Background(), "delete", "-k", fixture.Path("manifests", "admission-policy")).Err)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			setUp(t)
			checkServiceAccount(t)
		})
	}
}

func checkServiceAccount(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "config")
	require.NoError(t, cluster.WriteKubeconfig(t.Context(), kubeconfig, apiserver.Name, apiserver.Name))
	refused := func(stdin, message string, args ...string) {
		t.Helper()
		eventually(t, func() error {
			result := cluster.Kubectl.With([]byte(stdin)).Run(t.Context(), append(args, "--kubeconfig", kubeconfig, "-n", apiserver.Name)...)
			if !strings.Contains(result.Stderr, message) {
				return fmt.Errorf("%s: %s%s", stdin, result.Stdout, result.Stderr)
			}
			return nil
		})
	}
	const secret = `{"apiVersion":"v1","kind":"Secret","type":%q,"metadata":{"name":%q,"annotations":{"kubernetes.io/service-account.name":"default"}}}`
	for name, kind := range map[string]string{"csi-tailor-ca": "kubernetes.io/service-account-token", "other": "Opaque"} {
		refused(fmt.Sprintf(secret, kind, name), "no Secret but its own CA", "create", "--raw", "/api/v1/namespaces/csi-tailor/secrets?dryRun=All", "-f", "-")
	}

	// The webhook itself goes on working.
	_, err := cluster.Serve(t.Context(), 1)
	require.NoError(t, err)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	require.NoError(t, err)
	config.QPS = -1
	configurations := kubernetes.NewForConfigOrDie(config).AdmissionregistrationV1().MutatingWebhookConfigurations()
	patch := func(operation string) error {
		_, err := configurations.Patch(t.Context(), apiserver.Name, types.JSONPatchType, []byte("["+operation+"]"), metav1.PatchOptions{DryRun: []string{"All"}})
		return err
	}
	require.NoError(t, patch(`{"op":"remove","path":"/webhooks/1/clientConfig/caBundle"}`))
	for path, value := range map[string]string{
		"/webhooks/3/clientConfig": `{"url":"https://example.test"}`, "/webhooks/0/clientConfig/service/namespace": `"default"`,
		"/webhooks/0/rules/0/resources/-": `"pods"`, "/webhooks/1/matchConditions": `[]`, "/webhooks/0/failurePolicy": `"Ignore"`,
		"/webhooks/2/namespaceSelector": `{}`, "/webhooks/0/objectSelector": `{"matchLabels":{"a":"b"}}`, "/webhooks/0/timeoutSeconds": `1`,
		"/webhooks/-": `{"name":"a.example.test","sideEffects":"None","admissionReviewVersions":["v1"],"clientConfig":{"url":"https://example.test"}}`,
		"/webhooks":   `[]`, "/metadata/annotations/a": `"b"`, "/metadata/labels": `{}`, "/metadata/finalizers": `["example.test/a"]`,
		"/metadata/ownerReferences": `[{"apiVersion":"v1","kind":"Node","name":"a","uid":"1"}]`,
	} {
		assert.ErrorContains(t, patch(fmt.Sprintf(`{"op":"add","path":%q,"value":%s}`, path, value)), "nothing but caBundle", path)
	}
	kubectl(t, "annotate", "mutatingwebhookconfiguration", apiserver.Name, "by=an-administrator")
}
