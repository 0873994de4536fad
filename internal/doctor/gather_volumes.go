package doctor

import (
	"cmp"
	"context"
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
			v.driver = from.Spec.CSI.Driver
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
	awaited := map[string]*volume{}
	for _, c := range g.consumers {
		for _, v := range c.volumes {
			if v.volumeName != "" && c.node != "" && (c.waits() || g.Focus != Ref{}) {
				awaited[v.volumeName] = v.volume
			}
		}
	}
	if len(awaited) == 0 {
		return
	}
	list(ctx, g, query{resource: "volumeattachments"}, func(from *storagev1.VolumeAttachment) bool {
		v := awaited[ptr.Deref(from.Spec.Source.PersistentVolumeName, "")]
		if v != nil {
			failure := cmp.Or(from.Status.DetachError, from.Status.AttachError, &storagev1.VolumeError{})
			v.attachments = append(v.attachments, attachment{from.Spec.NodeName, failure.Message, from.Status.Attached})
		}
		return v != nil
	})
}
