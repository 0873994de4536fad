package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// signal is a trait of a Node. Its text, which serves as evidence, never quotes the Node.
type signal struct {
	text    string
	matches func(*corev1.Node) bool
}

func label(key string) signal {
	return signal{"label " + key, func(node *corev1.Node) bool {
		_, has := node.Labels[key]
		return has
	}}
}

func labelIs(key, value string) signal {
	return signal{"label " + key + "=" + value, func(node *corev1.Node) bool { return node.Labels[key] == value }}
}

func labelUnder(prefix string) signal {
	return signal{"labels " + prefix + "*", func(node *corev1.Node) bool {
		for key := range node.Labels {
			if strings.HasPrefix(key, prefix) {
				return true
			}
		}
		return false
	}}
}

func annotation(key string) signal {
	return signal{"annotation " + key, func(node *corev1.Node) bool {
		_, has := node.Annotations[key]
		return has
	}}
}

func kubeletVersionHas(marks ...string) signal {
	return signal{"kubelet version " + marks[0], func(node *corev1.Node) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(node.Status.NodeInfo.KubeletVersion, mark) })
	}}
}

func osImageStarts(prefix string) signal {
	return signal{"OS image " + strings.TrimSuffix(prefix, " ("), func(node *corev1.Node) bool { return strings.HasPrefix(node.Status.NodeInfo.OSImage, prefix) }}
}

func both(a, b signal) signal {
	return signal{a.text + " with " + b.text, func(node *corev1.Node) bool { return a.matches(node) && b.matches(node) }}
}
