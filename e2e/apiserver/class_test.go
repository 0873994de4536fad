package apiserver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

func topology(key string, zones ...string) []corev1.TopologySelectorTerm {
	return []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: key, Values: zones}}}}
}

func TestClasses(t *testing.T) {
	serve(t, "managed")
	const gkeZone = "topology.gke.io/zone"
	each(t, "edits", newReleases(t), func(t *testing.T, r *release) {
		class := gceClass("enforce", map[string]string{"type": "pd-ssd", "fsType": "xfs", "zones": "b, a"})
		apply := func(want []corev1.TopologySelectorTerm) {
			t.Helper()
			require.NoError(t, r.send(t, fixture.JSON(class)).Err)
			first := liveClass(t, class.Name)
			assert.Equal(t, "pd.csi.storage.gke.io", first.Provisioner)
			assert.Equal(t, map[string]string{"type": "pd-ssd", "csi.storage.k8s.io/fstype": "xfs"}, first.Parameters)
			assert.Equal(t, want, first.AllowedTopologies)

			require.NoError(t, r.send(t, fixture.JSON(class)).Err)
			kubectl(t, "label", "--overwrite", "storageclass", class.Name, "a=b")
			again := liveClass(t, class.Name)
			assert.Equal(t, first.AllowedTopologies, again.AllowedTopologies)
			assert.Equal(t, first.Annotations[recordKey], again.Annotations[recordKey])
		}
		apply(topology(gkeZone, "a", "b"))
		class.Parameters["zones"] = "c"
		apply(topology(gkeZone, "c"))
		delete(class.Parameters, "zones")
		if r.tool == helm3 {
			// It sends the same for "no zones" as for "the same zones, now as allowedTopologies".
			assert.Contains(t, r.send(t, fixture.JSON(class)).Stderr, "the stored ones stay")
			kubectl(t, "patch", "storageclass", class.Name, "-p", `{"allowedTopologies":null}`)
		}
		apply(nil)
		class.AllowedTopologies = topology(corev1.LabelTopologyZone, "d")
		apply(topology(gkeZone, "d"))
		class.AllowedTopologies = topology(corev1.LabelFailureDomainBetaZone, "d", "e")
		apply(topology(gkeZone, "d", "e"))
		class.AllowedTopologies = nil
		apply(nil)

		class.Parameters["replication-type"] = "regional-pd"
		result := r.send(t, fixture.JSON(class))
		require.ErrorContains(t, result.Err, "parameters")
		assert.Regexp(t, `parameter \\?"replication-type\\?" differs`, result.Stderr)
		assert.NotContains(t, liveClass(t, class.Name).Parameters, "replication-type")
	})

	each(t, "emptied parameters", newReleases(t), func(t *testing.T, r *release) {
		class := gceClass("enforce", map[string]string{"zone": "a"})
		require.NoError(t, r.send(t, fixture.JSON(class)).Err)
		require.NoError(t, r.send(t, fixture.JSON(class)).Err)
		assert.Nil(t, liveClass(t, class.Name).Parameters)
	})

	each(t, "stored before it opted in", newReleases(t), func(t *testing.T, r *release) {
		class := gceClass("", map[string]string{"fsType": "xfs"})
		require.NoError(t, r.send(t, fixture.JSON(class)).Err)
		class.Annotations = map[string]string{modeKey: "enforce"}
		result := r.send(t, fixture.JSON(class))
		require.NoError(t, result.Err)
		assert.Contains(t, result.Stderr, "only deleting and creating it again converts it")
		live := liveClass(t, class.Name)
		assert.Equal(t, storagev1.StorageClass{Provisioner: class.Provisioner, Parameters: class.Parameters},
			storagev1.StorageClass{Provisioner: live.Provisioner, Parameters: live.Parameters})
		assert.NotContains(t, live.Annotations, recordKey)
	})
}
