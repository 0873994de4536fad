package doctor

import (
	"crypto/x509"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/util/cert"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

func (e *examination) checkWebhook() {
	var tailored []string
	var forget []Step
	for _, w := range e.workloads {
		if w.HasRecord() {
			tailored = append(tailored, w.ref.String())
			patch := `{"spec":{"template":{"metadata":{"annotations":{"` + rules.RecordKey + `":null}}}}}`
			forget = append(forget, Step{"Once its manifest has the fix, drop the record, which restarts its pods:", e.kubectl(slices.Concat([]string{"patch"}, w.ref.args(), []string{"-p", patch})...)})
		}
	}
	for _, class := range e.classes {
		if tailor.FromClass(class).HasRecord() {
			tailored = append(tailored, "StorageClass "+class.Name)
		}
	}
	const consequence = "the next apply of their manifests reverts these workloads, and fails for these classes."
	adopt := Step{Text: "Put the fix into each driver's own values, and recreate each class from a CSI manifest."}
	ref := Ref{Kind: "MutatingWebhookConfiguration", Name: "csi-tailor"}
	if e.installation == nil {
		if len(tailored) > 0 && e.saw("mutatingwebhookconfigurations") {
			e.add(Finding{
				ID: "webhook-missing", Severity: Warning, Object: ref, Affected: tailored, Cause: "The webhook is not installed, so " + consequence,
				Fix: append([]Step{{Text: "Install it again. Or:"}, adopt}, forget...),
			})
		}
		return
	}

	ref.Name = e.installation.Configuration.Name
	var look []Step
	if service := e.installation.Service; service != nil {
		look = []Step{{"See why:", e.kubectl("logs", "-n", service.Namespace, "deployment/"+service.Name) + "; " + e.kubectl("describe", "pods", "-n", service.Namespace)}}
		if e.readyCopies == 0 && e.saw("endpointslices") {
			e.add(Finding{ID: "webhook-down", Severity: Error, Object: ref, Cause: "No pod of the webhook is ready, so writes to enforced and tailored objects fail.", Fix: look})
		}
	}
	if slices.ContainsFunc(e.installation.Configuration.Webhooks, e.untrusted) {
		e.add(Finding{
			ID: "webhook-untrusted", Severity: Error, Object: ref, Cause: "Its caBundle holds no certificate that is valid now, so the API server cannot call it.",
			Fix: append(look, Step{Text: "With certificates of your own, renew them and set certificates.secret.caBundle."}),
		})
	}
	if len(tailored) > 0 {
		e.add(Finding{ID: "depends-on-webhook", Severity: Advice, Object: ref, Affected: tailored, Cause: "If csi-tailor is uninstalled, " + consequence, Fix: []Step{{Text: "Nothing, while it stays. Before you uninstall it:"}, adopt}})
	}
}

func (e *examination) untrusted(webhook admissionv1.MutatingWebhook) bool {
	certificates, _ := cert.ParseCertsPEM(webhook.ClientConfig.CABundle)
	return !slices.ContainsFunc(certificates, func(c *x509.Certificate) bool { return e.now.Before(c.NotAfter) })
}
