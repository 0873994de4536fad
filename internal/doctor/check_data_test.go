package doctor

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

func hour(n int) time.Time { return time.Unix(0, 0).Add(time.Duration(n) * time.Hour) }

// revise gives the driver a revision for a root, written at one hour and with its pod there since another.
func revise(e *examination, root string, written, podSince int) {
	w, ds := e.workloads[0], fixture.Driver()
	fixture.WriteRoot(&ds.Spec.Template.Spec, root)
	r := &appsv1.ControllerRevision{Revision: int64(len(w.revisions))}
	r.Name, r.CreationTimestamp, r.Data.Raw = fmt.Sprint("driver-", r.Revision), metav1.NewTime(hour(written)), fixture.JSON(ds)
	w.revisions, w.pods = append(w.revisions, r), []*workloadPod{{node: "cp", revision: r.Name, created: hour(podSince)}}
}

// In each case a broken driver has run since hour 2, and a pod got its volume at hour 10.
func TestHowSureDataIsAtRisk(t *testing.T) {
	const mended = fixture.MicroK8sRoot
	for name, c := range map[string]struct {
		change func(*examination)
		want   Severity
	}{
		"broken":                    {func(*examination) {}, Critical},
		"broken and unregistered":   {func(e *examination) { clear(e.facts.Drivers) }, Critical},
		"mended later":              {func(e *examination) { revise(e, mended, 11, 11) }, Critical},
		"mended in the same second": {func(e *examination) { revise(e, mended, 10, 10) }, Critical},
		"rolled back later":         {func(e *examination) { revise(e, mended, 1, 11) }, Critical},
		"mended earlier":            {func(e *examination) { revise(e, mended, 5, 5) }, ""},
		"mended earlier, and its pod replaced since": {func(e *examination) { revise(e, mended, 5, 11) }, Advice},
		"the same, but replaced only by hand": {func(e *examination) {
			revise(e, mended, 5, 11)
			e.workloads[0].onDelete = true
		}, Warning},
		"an assumed root":         {func(e *examination) { e.nodes["cp"].Root.Certain = false }, Warning},
		"its own root is stock":   {func(e *examination) { e.workloads[0].Meta.Annotations[rules.KubeletRootKey] = fixture.StockRoot }, ""},
		"another driver's volume": {func(e *examination) { e.consumers[0].volumes[0].driver = "other.example.test" }, ""},
		"a driver that is called otherwise": {func(e *examination) {
			clear(e.facts.Drivers)
			e.consumers[0].volumes[0].driver = "other.example.test"
		}, ""},
		"a read-only volume": {func(e *examination) { e.consumers[0].volumes[0].readOnly = true }, Error},
		"mended earlier, and disabled since": {func(e *examination) {
			revise(e, mended, 5, 5)
			revise(e, fixture.StockRoot, 2, 11)
			e.workloads[0].revisions = e.workloads[0].revisions[1:]
		}, ""},
		"mended earlier, and being broken again": {func(e *examination) {
			revise(e, mended, 5, 5)
			revise(e, fixture.StockRoot, 9, 11)
		}, Warning},
		"an assumed root, against a registered driver": {func(e *examination) {
			e.nodes["cp"].Root.Certain = false
			e.inventory.Registered = map[string][]storagev1.CSINodeDriver{"cp": {{Name: "disk.example.test"}}}
		}, ""},
		"a driver that may be this one": {func(e *examination) {
			e.workloads[0].Template.Spec.Containers[1].Env[0].Value = fixture.StockRoot + "/plugins/disk/csi.sock"
			e.consumers[0].volumes[0].driver = "other.example.test"
		}, Warning},
		"still waiting for its volume": {func(e *examination) { e.consumers[0].mounted = time.Time{} }, ""},
	} {
		ds := fixture.Driver()
		e := &examination{snapshot: &snapshot{
			now:       hour(20),
			facts:     fixture.Facts("microk8s", "disk.example.test"),
			nodes:     map[string]*cluster.Node{"cp": new(cluster.Overrides{}.Describe(fixture.Cluster("microk8s")[0]))},
			workloads: []*workload{{Object: &tailor.Object{Kind: ds.Kind, Meta: &ds.ObjectMeta, Template: &ds.Spec.Template}}},
			consumers: []*consumer{{node: "cp", volumes: []podVolume{{volume: &volume{driver: "disk.example.test"}}}, mounted: hour(10)}},
		}}
		revise(e, fixture.StockRoot, 2, 2)
		c.change(e)
		e.plugins = pluginsOf(e.snapshot)
		assert.Equal(t, c.want, append(checkDataAtRisk(e), Finding{})[0].Severity, name)
	}
}
