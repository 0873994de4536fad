package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

const driverName = "share.example.test"

func nodeName(i int) string { return fmt.Sprintf("node-%05d.region-1.compute.example.test", i) }

// realisticNode has a cloud's labels and the kubelet's full list of 50 images: about 12 KB.
func realisticNode(i int) *corev1.Node {
	node := fixture.Node(nodeName(i), "microk8s.io/cluster=true", "kubernetes.io/arch=amd64", "beta.kubernetes.io/arch=amd64", "beta.kubernetes.io/os=linux",
		"node.kubernetes.io/instance-type=general-8x32", "topology.kubernetes.io/region=region-1", fmt.Sprint("topology.kubernetes.io/zone=region-1-", i%3),
		"@node.alpha.kubernetes.io/ttl=0", "@volumes.kubernetes.io/controller-managed-attach-detach=true")
	role := map[bool]string{true: "microk8s-controlplane", false: "microk8s-worker"}[i < 3]
	node.Labels["node.kubernetes.io/"+role] = role
	for label := range 15 {
		node.Labels[fmt.Sprint("pools.compute.example.test/setting-", label)] = fmt.Sprint("value-", i%(label+1))
	}
	for _, condition := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeReady} {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{
			Type: condition, Status: corev1.ConditionTrue, Reason: "KubeletReported", Message: "the kubelet has reported this condition", LastHeartbeatTime: metav1.Now(),
		})
	}
	for image := range 50 {
		name := fmt.Sprint("registry.example.test/department/application-", image)
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{
			Names: []string{fmt.Sprintf("%s@sha256:%x", name, sha256.Sum256([]byte(name))), name + ":1.2.3"}, SizeBytes: 100 * mebibyte,
		})
	}
	return node
}

func inParallel(ctx context.Context, from, to int, create func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := from; i < to && ctx.Err() == nil; i++ {
		group.Go(func() error { return create(ctx, i) })
	}
	return group.Wait()
}

func (b *bench) addNodes(ctx context.Context, from, to int) error {
	return inParallel(ctx, from, to, func(ctx context.Context, i int) error {
		csiNode := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: nodeName(i)}}
		for _, name := range []string{driverName, "disk.example.test", "secrets.example.test"} {
			csiNode.Spec.Drivers = append(csiNode.Spec.Drivers, storagev1.CSINodeDriver{Name: name, NodeID: nodeName(i), TopologyKeys: []string{corev1.LabelTopologyZone}})
		}
		_, errNode := b.Client.CoreV1().Nodes().Create(ctx, realisticNode(i), metav1.CreateOptions{})
		_, errCSINode := b.Client.StorageV1().CSINodes().Create(ctx, csiNode, metav1.CreateOptions{})
		return errors.Join(errNode, errCSINode)
	})
}

// addPods gives each node a driver's pod, a bound claim, and three running pods that use it.
func (b *bench) addPods(ctx context.Context) error {
	ds, err := b.Client.AppsV1().DaemonSets(plainNamespace).Create(ctx, fixture.Decode[*appsv1.DaemonSet](b.driver), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	core, pods := b.Client.CoreV1(), b.Client.CoreV1().Pods(plainNamespace)
	size, modes := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	return inParallel(ctx, 0, manyNodes, func(ctx context.Context, i int) error {
		meta := metav1.ObjectMeta{Name: fmt.Sprint("data-", i)}
		_, errVolume := core.PersistentVolumes().Create(ctx, &corev1.PersistentVolume{ObjectMeta: meta, Spec: corev1.PersistentVolumeSpec{
			Capacity: size, AccessModes: modes, PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driverName, VolumeHandle: meta.Name}},
		}}, metav1.CreateOptions{})
		_, errClaim := core.PersistentVolumeClaims(plainNamespace).Create(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: corev1.PersistentVolumeClaimSpec{
			VolumeName: meta.Name, AccessModes: modes, Resources: corev1.VolumeResourceRequirements{Requests: size},
		}}, metav1.CreateOptions{})
		errs := []error{errVolume, errClaim}
		for n := range manyPods / manyNodes {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("pod-", i, "-", n), Labels: ds.Labels}, Spec: *ds.Spec.Template.Spec.DeepCopy()}
			if pod.Spec.NodeName = nodeName(i); n == 0 {
				pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(ds, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
			} else {
				pod.Spec.Volumes[0].VolumeSource = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: meta.Name}}
			}
			pod, err := pods.Create(ctx, pod, metav1.CreateOptions{})
			if err == nil && n > 0 {
				pod.Status.Phase = corev1.PodRunning
				_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
			}
			errs = append(errs, err)
		}
		return errors.Join(errs...)
	})
}
