//go:build flux

package apiserver_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

func init() { tools = []string{flux} }

// reconciles requires that Flux sees no drift, and so writes nothing.
func (r *release) reconciles(t *testing.T, manifest []byte) {
	t.Helper()
	before := r.live(t)
	result := r.send(t, manifest)
	require.NoError(t, result.Err)
	assert.Contains(t, result.Stdout, "unchanged")
	assert.NotContains(t, result.Stdout, "configured")
	assert.Equal(t, before.ResourceVersion, r.live(t).ResourceVersion)
}

func TestFluxSeesNoDrift(t *testing.T) {
	serve(t, "microk8s")
	r := newRelease(t, flux)
	manifest := fmt.Appendf(nil, "---\n%s\n---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: kubernetes.io/gce-pd, parameters: {type: pd-ssd, zone: a},"+
		" metadata: {name: %s, annotations: {%s: enforce}}}", manifestOf(fixture.Driver()), r.ns, modeKey)
	require.NoError(t, r.send(t, manifest).Err)
	assert.Contains(t, template(r.live(t)), fixture.MicroK8sRoot)
	assert.Equal(t, "pd.csi.storage.gke.io", liveClass(t, r.ns).Provisioner)
	r.reconciles(t, manifest)
	setNodes(t, "k0s")
	r.reconciles(t, manifest)
}

func TestFluxKeepsTheOptInThatDoctorPrints(t *testing.T) {
	serveVisibly(t, "microk8s")
	c := newClinic(t)
	c.tool = flux
	manifest := manifestOf(plainDriver())
	c.apply(t, plainDriver())
	c.kubectl(t, "annotate", "daemonset/driver", modeKey+"=audit")
	live, _ := c.apply(t, plainDriver())
	require.NotContains(t, live.Annotations, modeKey, "Flux removes what plain kubectl has set")

	d := c.finds("wrong-root")
	assert.Contains(t, fmt.Sprint(d.Finding("wrong-root").Fix), "In Git")
	c.paste(d.Command("wrong-root"))
	tailored := c.live(t)
	assert.Contains(t, template(tailored), fixture.MicroK8sRoot)
	// The first apply takes over the fields that the webhook wrote.
	c.applyToNoEffect(t, plainDriver())
	c.reconciles(t, manifest)
	assert.Equal(t, "enforce", c.live(t).Annotations[modeKey])

	inGit := enforced(plainDriver())
	c.applyToNoEffect(t, inGit)
	c.reconciles(t, manifestOf(inGit))
	c.finds()
}

func TestFluxAndANamespacesLabel(t *testing.T) {
	serve(t, "microk8s")
	r := newRelease(t, flux)
	r.apply(t, plainDriver())
	kubectl(t, "label", "namespace", r.ns, modeKey+"=enforce")
	live, _ := r.apply(t, plainDriver())
	assert.Contains(t, template(live), fixture.MicroK8sRoot)
	r.reconciles(t, manifestOf(plainDriver()))
}
