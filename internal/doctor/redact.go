package doctor

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

const hidden = "REDACTED"

// redacted returns a copy without the places where credentials are found, and that no check reads.
func redacted(from object) object {
	o, _ := from.DeepCopyObject().(object)
	annotations := keptAnnotations(o.GetAnnotations())
	var managers []metav1.ManagedFieldsEntry
	for _, entry := range o.GetManagedFields() {
		managers = append(managers, metav1.ManagedFieldsEntry{Manager: entry.Manager, Operation: entry.Operation, Time: entry.Time})
	}
	switch o := o.(type) {
	case *corev1.Node:
		maps.Copy(annotations, cluster.AnnotationsThatCount(o))
		o.Spec = corev1.NodeSpec{Taints: o.Spec.Taints, Unschedulable: o.Spec.Unschedulable}
		o.Status = corev1.NodeStatus{Conditions: o.Status.Conditions, NodeInfo: corev1.NodeSystemInfo{KubeletVersion: o.Status.NodeInfo.KubeletVersion, OSImage: o.Status.NodeInfo.OSImage}}
	case *corev1.Pod:
		// Of a pod's containers, only the mounts count.
		for c := range rules.Containers(&o.Spec) {
			*c = corev1.Container{Name: c.Name, Image: c.Image, VolumeMounts: c.VolumeMounts}
		}
		redactPod(&o.Spec)
	case *appsv1.DaemonSet:
		redactTemplate(&o.Spec.Template)
	case *appsv1.Deployment:
		redactTemplate(&o.Spec.Template)
	case *appsv1.StatefulSet:
		redactTemplate(&o.Spec.Template)
		o.Spec.VolumeClaimTemplates = nil
	case *batchv1.CronJob:
		redactTemplate(&o.Spec.JobTemplate.Spec.Template)
		o.Spec.JobTemplate.Annotations = nil
	case *appsv1.ControllerRevision:
		o.Data = redactedRevision(o.Data.Raw)
	case *storagev1.StorageClass:
		// Only an in-tree class's parameters count, and only whether they can be translated.
		if !strings.HasPrefix(o.Provisioner, "kubernetes.io/") {
			o.Parameters = nil
		}
		maps.DeleteFunc(o.Parameters, func(key, _ string) bool { return credential.MatchString(key) })
		o.MountOptions = nil
	case *corev1.PersistentVolume:
		if csi := o.Spec.CSI; csi != nil {
			o.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: csi.Driver, VolumeHandle: hidden, ReadOnly: csi.ReadOnly}
		}
		if o.Spec.MountOptions = nil; o.Spec.FlexVolume != nil {
			o.Spec.FlexVolume.Options = nil
		}
	case *storagev1.VolumeAttachment:
		o.Spec.Source.InlineVolumeSpec, o.Status.AttachmentMetadata = nil, nil
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range o.Webhooks {
			o.Webhooks[i].ClientConfig.URL = nil
		}
	}
	o.SetAnnotations(annotations)
	o.SetManagedFields(managers)
	return o
}

var (
	keptAnnotation = regexp.MustCompile(`(?i)^(csi-tailor[./]|(storageclass|volume)(\.beta)?\.kubernetes\.io/|meta\.helm\.sh/|argocd\.argoproj\.io/tracking-id)`)
	credential     = regexp.MustCompile(`(?i)passw|userkey|token|credential|accountkey|secretkey`)
	// harmless is a value that a check may read: a socket, a Windows path, a switch, a shell, or feature gates.
	harmless = regexp.MustCompile(`^unix:[\w./\\:~()$-]*$|^[\w./()$-]+\.sock$|^[Cc]:\\[\w.\\-]*$|^(true|false|(/usr)?(/bin/)?(ba|a|da|k|z)?sh)$|^(\w+=(true|false),?)+$`)
	// ourFlag is one whose value a check reads, whatever it looks like.
	ourFlag   = regexp.MustCompile(`^--?(csi-address|csi-socket|(kubelet|plugin)-registration-path|distro|mode|kubelet-root|extra-rules)$`)
	reference = regexp.MustCompile(`\$\((\w+)\)`)
	// driverName is a flag or variable that may give the driver's name.
	driverName = regexp.MustCompile(`(?i)^-*(csi.?)?(driver|plugin|provisioner).?name$|^-+name$`)
)

func keptAnnotations(all map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range all {
		if keptAnnotation.MatchString(key) {
			kept[key] = value
		}
	}
	return kept
}

func redactTemplate(template *corev1.PodTemplateSpec) {
	template.Annotations = keptAnnotations(template.Annotations)
	redactPod(&template.Spec)
}

func redactedRevision(data []byte) runtime.RawExtension {
	object, err := tailor.Decode("DaemonSet", data)
	if err != nil {
		return runtime.RawExtension{Raw: []byte("null")}
	}
	redactTemplate(object.Template)
	// Plain data: this cannot fail.
	raw, _ := json.Marshal(appsv1.DaemonSet{Spec: appsv1.DaemonSetSpec{Template: *object.Template}})
	return runtime.RawExtension{Raw: raw}
}

func redactPod(pod *corev1.PodSpec) {
	pod.EphemeralContainers = nil
	for _, volume := range pod.Volumes {
		switch {
		case volume.CSI != nil:
			volume.CSI.VolumeAttributes = nil
		case volume.FlexVolume != nil:
			volume.FlexVolume.Options = nil
		case volume.GitRepo != nil:
			volume.GitRepo.Repository = hidden
		}
	}
	for c := range rules.Containers(pod) {
		for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
			if probe != nil {
				probe.HTTPGet = nil
			}
		}
		for _, hook := range []*corev1.LifecycleHandler{ptr.Deref(c.Lifecycle, corev1.Lifecycle{}).PostStart, ptr.Deref(c.Lifecycle, corev1.Lifecycle{}).PreStop} {
			if hook != nil {
				hook.HTTPGet = nil
			}
		}
	}
	// The variables that a kubelet path is built from count too.
	var used []string
	for _, value := range rules.Strings(pod) {
		for _, word := range strings.Fields(*value) {
			if strings.Contains(word, "kubelet") {
				for _, match := range reference.FindAllStringSubmatch(word, -1) {
					used = append(used, match[1])
				}
			}
		}
	}
	var paths []string
	for c := range rules.Containers(pod) {
		for _, mount := range c.VolumeMounts {
			paths = append(paths, path.Clean(mount.MountPath)+"/")
		}
	}
	for _, volume := range pod.Volumes {
		if volume.HostPath != nil && path.Clean(volume.HostPath.Path) != "/" {
			paths = append(paths, path.Clean(volume.HostPath.Path)+"/")
		}
	}
	var previous string
	for field, value := range rules.Strings(pod) {
		switch {
		case field.Kind == rules.HostPath || field.Kind == rules.Env && slices.Contains(used, field.Name) && !credential.MatchString(field.Name):
		case field.Kind == rules.Env:
			*value = redactText(field.Name, *value, paths)
		default:
			previous, *value = *value, redactText(previous, *value, paths)
		}
	}
}

var word = regexp.MustCompile(`\S+`)

// redactText goes word by word, so that a script keeps the kubelet's paths and the pod's own, and nothing else. name is what precedes the text.
func redactText(name, text string, paths []string) string {
	return word.ReplaceAllStringFunc(text, func(w string) string {
		key, value, joined := strings.Cut(w, "=")
		if !joined || !strings.HasPrefix(key, "-") {
			key, value, joined = name, w, false
		}
		name = w
		switch {
		case credential.MatchString(key):
		case !joined && plainFlag.MatchString(w), shellWord.MatchString(w), harmless.MatchString(value), ourFlag.MatchString(key), driverName.MatchString(key):
			return w
		case strings.Contains(value, "@") || value == "":
		case strings.Contains(value, "/kubelet"), slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(value+"/", p) || strings.HasPrefix(p, value+"/") }):
			return w
		}
		if joined {
			return key + "=" + hidden
		}
		return hidden
	})
}

// shellWord keeps the usual one-line script readable in a diff.
var shellWord = regexp.MustCompile(`^(mkdir|rm|cp|mv|ln|ls|u?mount|chmod|chown|touch|test|exec|if|then|else|fi|[&|;!\[\]]+)$`)

// plainFlag is a flag with no value. A short one with more after it, as in -psecret, is not.
var plainFlag = regexp.MustCompile(`^(--[a-zA-Z][\w-]*|-[a-z]{1,4}|-[a-z]+(-[a-z]+)+)$`)
