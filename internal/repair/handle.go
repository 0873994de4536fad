package repair

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/csi-tailor/csi-tailor/internal/node"
)

// doubt is why a handle is not certain. The kubelet passes a wrong one to the driver unchecked.
type doubt string

func (d doubt) Error() string { return string(d) }

// establish works out a volume directory's file, whose name is an inline volume's or a PersistentVolume's.
func (t Target) establish(ctx context.Context, client kubernetes.Interface, name string) (data node.VolData, source string, err error) {
	volume, err := client.CoreV1().PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		volume = nil
	} else if err != nil {
		return data, "", err
	}
	inline := t.inlineVolume(name)
	switch {
	case inline != nil && volume != nil && t.claims(volume):
		return data, "", doubt("the pod has both an inline volume and a PersistentVolume of this name")
	case inline != nil:
		return t.volData(name, inline.Driver, digestName(t.UID+name), storagev1.VolumeLifecycleEphemeral), "the pod's spec", nil
	case volume == nil:
		return data, "", doubt("there is no PersistentVolume of this name, and no pod spec with such an inline volume")
	case volume.Spec.CSI == nil:
		return data, "", doubt("the PersistentVolume is an in-tree one, whose handle only migration knows")
	case t.pod == nil && (volume.Spec.ClaimRef == nil || name != "pvc-"+string(volume.Spec.ClaimRef.UID)):
		return data, "", doubt("the pod is gone, and the PersistentVolume's name is one that could have been used again")
	case t.pod != nil && !t.claims(volume):
		return data, "", doubt("the PersistentVolume of this name is not bound to a claim of the pod")
	case t.pod != nil && t.startedBefore(volume.CreationTimestamp):
		return data, "", doubt("the PersistentVolume is newer than the pod's use of it, so it has been replaced")
	}
	return t.volData(name, volume.Spec.CSI.Driver, volume.Spec.CSI.VolumeHandle, storagev1.VolumeLifecyclePersistent), "PersistentVolume " + name, nil
}

func (t Target) inlineVolume(name string) *corev1.CSIVolumeSource {
	if t.pod != nil {
		for _, volume := range t.pod.Spec.Volumes {
			if volume.Name == name {
				return volume.CSI
			}
		}
	}
	return nil
}

func (t Target) claims(volume *corev1.PersistentVolume) bool {
	claim := volume.Spec.ClaimRef
	return claim != nil && claim.Namespace == t.pod.Namespace && slices.ContainsFunc(t.pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name ||
			v.Ephemeral != nil && ephemeral.VolumeClaimName(t.pod, &v) == claim.Name
	})
}

// startedBefore reports whether the pod had its volumes mounted before some time.
func (t Target) startedBefore(when metav1.Time) bool {
	// A node's clock may be behind the API server's.
	const skew = 5 * time.Second
	return t.deletedAt().Before(when.Time) || slices.ContainsFunc(t.pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		ended := s.State.Terminated
		return ended != nil && ended.StartedAt.Unix() > 0 && ended.StartedAt.Add(skew).Before(when.Time)
	})
}

func (t Target) volData(name, driver, handle string, mode storagev1.VolumeLifecycleMode) node.VolData {
	return node.VolData{
		SpecVolID: name, DriverName: driver, VolumeHandle: handle, NodeName: t.Node,
		AttachmentID: digestName(handle + driver + t.Node), LifecycleMode: string(mode),
	}
}

// digestName is how the kubelet names attachments and inline volumes.
func digestName(text string) string { return fmt.Sprintf("csi-%x", sha256.Sum256([]byte(text))) }
