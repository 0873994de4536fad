package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

// registerFloor uses one bare entry, or in gatedNamespace a copy of the chart's, which shows what those alone cost.
func (b *bench) registerFloor(ctx context.Context, namespace string, client admissionv1.WebhookClientConfig) error {
	configurations := b.Client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	chart, err := configurations.Get(ctx, apiserver.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	floor := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: namespace}, Webhooks: chart.Webhooks}
	for i := range floor.Webhooks {
		floor.Webhooks[i].ClientConfig = client
		floor.Webhooks[i].NamespaceSelector.MatchLabels = map[string]string{corev1.LabelMetadataName: namespace}
		floor.Webhooks[i].NamespaceSelector.MatchExpressions[0].Values = []string{apiserver.Name}
	}
	if namespace != gatedNamespace {
		floor.Webhooks = floor.Webhooks[:1]
		floor.Webhooks[0].MatchConditions, floor.Webhooks[0].ReinvocationPolicy = nil, nil
	}
	_, err = configurations.Create(ctx, floor, metav1.CreateOptions{})
	return err
}

// startFloor gives the floor csi-tailor's patch, without the record.
func (b *bench) startFloor(ctx context.Context, namespace string) (*exec.Cmd, error) {
	binary := filepath.Join(b.Dir, namespace)
	certFile, keyFile := binary+".crt", binary+".key"
	certificate, key, errCertificate := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	addresses, errAddresses := apiserver.FreeAddresses(ctx, 1)
	patches := b.Tailor.With(b.driver).Run(ctx, "rewrite", "-o", "jsonpatch")
	err := errors.Join(errCertificate, errAddresses, patches.Err, os.WriteFile(certFile, certificate, 0o600), os.WriteFile(keyFile, key, 0o600),
		cli.Command{Path: "go", Dir: fixture.Path()}.Run(ctx, "build", "-o", binary, "./e2e/bench/floor").Err)
	if err != nil {
		return nil, err
	}
	if err := b.registerFloor(ctx, namespace, admissionv1.WebhookClientConfig{URL: new("https://" + addresses[0]), CABundle: certificate}); err != nil {
		return nil, err
	}
	patch := fixture.JSON(fixture.Decode[[]struct{ Patch json.RawMessage }]([]byte(patches.Stdout))[0].Patch)
	cmd := exec.CommandContext(ctx, binary, addresses[0], certFile, keyFile, string(patch))
	return cmd, cmd.Start()
}
