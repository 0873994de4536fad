package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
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

// addNodes brings the cluster up to a number of Nodes, each with a CSINode.
func (b *bench) addNodes(ctx context.Context, total int) error {
	from := b.nodes
	b.nodes = total
	return errors.Join(
		store(ctx, b, "minions", total-from, func(i int) *corev1.Node { return realisticNode(from + i) }),
		store(ctx, b, "csinodes", total-from, func(i int) *storagev1.CSINode {
			csiNode := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: nodeName(from + i)}}
			for _, name := range []string{driverName, "disk.example.test", "secrets.example.test"} {
				csiNode.Spec.Drivers = append(csiNode.Spec.Drivers, storagev1.CSINodeDriver{Name: name, NodeID: csiNode.Name, TopologyKeys: []string{corev1.LabelTopologyZone}})
			}
			return csiNode
		}))
}
