package doctor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

const claimKind, selectedNodeKey = "PersistentVolumeClaim", "volume.kubernetes.io/selected-node"

func (g *gatherer) readVolumes(ctx context.Context, selector string) {
	list(ctx, g, query{resource: "persistentvolumes", fields: selector}, func(from *corev1.PersistentVolume) bool {
		v := &volume{volumeName: from.Name, inTree: persistentPlugin(&from.Spec.PersistentVolumeSource)}
		if from.Spec.CSI != nil {
			v.driver, v.handle = from.Spec.CSI.Driver, from.Spec.CSI.VolumeHandle
		} else if v.inTree != nil {
			v.driver = v.inTree.driver
		}
		if from.Spec.NodeAffinity != nil {
			v.affinity = from.Spec.NodeAffinity.Required.DeepCopy()
		}
		if ref := from.Spec.ClaimRef; ref != nil && from.Status.Phase == corev1.VolumeReleased {
			g.released[Ref{claimKind, ref.Namespace, ref.Name}] = from.Name
		}
		g.volumes[from.Name] = v
		return true
	})
}

func (g *gatherer) readClaims(ctx context.Context, namespace, selector string) {
	list(ctx, g, query{resource: "persistentvolumeclaims", namespace: namespace, fields: selector}, func(from *corev1.PersistentVolumeClaim) bool {
		c := &claim{
			waiter: waiter{ref: Ref{claimKind, from.Namespace, from.Name}, uid: from.UID}, class: from.Spec.StorageClassName, volumeName: from.Spec.VolumeName,
			lost: from.Status.Phase == corev1.ClaimLost, selectedNode: from.Annotations[selectedNodeKey],
		}
		if class, set := from.Annotations[corev1.BetaStorageClassAnnotation]; set {
			c.class = &class
		}
		if bound := c.volumeName != "" && from.Status.Phase != corev1.ClaimPending && !c.lost; !bound && from.DeletionTimestamp == nil {
			c.since = g.orNow(from.CreationTimestamp.Time)
		}
		for _, condition := range from.Status.Conditions {
			if strings.HasSuffix(string(condition.Type), "ResizeError") && g.now.Sub(condition.LastTransitionTime.Time) >= patience/2 {
				c.resizeError = cmp.Or(condition.Message, string(condition.Type))
			}
		}
		g.claims, g.claimNamed[c.ref] = append(g.claims, c), c
		return true
	})
}

// orNow returns the first time that is known. A file written by hand may have none.
func (g *gatherer) orNow(times ...time.Time) time.Time {
	if i := slices.IndexFunc(times, func(t time.Time) bool { return !t.IsZero() }); i >= 0 {
		return times[i]
	}
	return cmp.Or(g.now, time.Unix(0, 0))
}

// readAttachments reads them only where some pod on a node waits for a claim's volume.
func (g *gatherer) readAttachments(ctx context.Context) {
	awaited, names := map[string]*volume{}, map[string]bool{}
	for _, c := range g.consumers {
		for _, v := range c.volumes {
			if v.volumeName != "" && c.node != "" && (c.waits() || g.Focus != Ref{}) {
				awaited[v.volumeName], names[v.attachmentName(c.node)] = v.volume, true
			}
		}
	}
	var found []*storagev1.VolumeAttachment
	find := func(selector string) {
		list(ctx, g, query{resource: "volumeattachments", fields: selector}, func(from *storagev1.VolumeAttachment) (needed bool) {
			if needed = awaited[ptr.Deref(from.Spec.Source.PersistentVolumeName, "")] != nil; needed {
				found = append(found, from.DeepCopy())
			}
			return needed
		})
	}
	// A volume's attachments to other nodes cannot be asked for, but matter only where it is not attached to the pod's.
	const fewEnoughToName = 8
	if g.Focus != (Ref{}) && len(names) <= fewEnoughToName {
		for _, name := range slices.Sorted(maps.Keys(names)) {
			find(named(name))
		}
	}
	if found = filter(found, func(a *storagev1.VolumeAttachment) bool { return a.Status.Attached }); len(found) < len(names) {
		found = nil
		find("")
	}
	for _, from := range found {
		v, failure := awaited[*from.Spec.Source.PersistentVolumeName], cmp.Or(from.Status.DetachError, from.Status.AttachError, &storagev1.VolumeError{})
		v.attachments = append(v.attachments, attachment{from.Spec.NodeName, failure.Message, from.Status.Attached})
	}
}

// attachmentName is the one that Kubernetes gives a CSI volume's attachment to a node.
func (v *volume) attachmentName(node string) string {
	return fmt.Sprintf("csi-%x", sha256.Sum256([]byte(v.handle+v.driver+node)))
}
