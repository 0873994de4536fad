package tailor

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/csi-tailor/csi-tailor/rules"
)

// Object is a workload or a StorageClass: one of Template and Class is set.
type Object struct {
	Kind     string
	Meta     *metav1.ObjectMeta
	Template *corev1.PodTemplateSpec
	Class    *storagev1.StorageClass
}

const classKind = "StorageClass"

// Kinds returns those that csi-tailor has rules for.
func Kinds() []schema.GroupVersionKind {
	apps := appsv1.SchemeGroupVersion
	return []schema.GroupVersionKind{
		apps.WithKind("DaemonSet"), apps.WithKind("Deployment"), apps.WithKind("StatefulSet"), storagev1.SchemeGroupVersion.WithKind(classKind),
	}
}

// Supports reports whether a kind is one of Kinds.
func Supports(kind schema.GroupVersionKind) bool { return slices.Contains(Kinds(), kind) }

// FromClass wraps a StorageClass.
func FromClass(class *storagev1.StorageClass) *Object {
	return &Object{Kind: classKind, Meta: &class.ObjectMeta, Class: class}
}

// recordText returns the object's record annotation. The object may be nil.
func (o *Object) recordText() (text string, has bool) {
	switch {
	case o == nil:
	case o.Class != nil:
		text, has = o.Meta.Annotations[rules.RecordKey]
	default:
		text, has = o.Template.Annotations[rules.RecordKey]
	}
	return text, has
}

// HasRecord reports whether the object, which may be nil, has been tailored.
func (o *Object) HasRecord() bool {
	_, has := o.recordText()
	return has
}

// RecordedRoot returns the root that the object's paths were moved to, if any.
func (o *Object) RecordedRoot() string {
	if r, _ := o.record(); r != nil {
		return r.Root
	}
	return ""
}

// setRecord writes a record into some metadata, or removes it where text is empty.
func setRecord(meta *metav1.ObjectMeta, text string) {
	if text != "" {
		metav1.SetMetaDataAnnotation(meta, rules.RecordKey, text)
		return
	}
	if delete(meta.Annotations, rules.RecordKey); len(meta.Annotations) == 0 {
		meta.Annotations = nil
	}
}

// Written returns a stored object as its author wrote it.
func (o *Object) Written() *Object {
	d := &decider{Request: Request{Object: o}, decision: Decision{Object: o}}
	if d.incoming, _ = o.record(); d.incoming != nil && o.Class != nil {
		d.storeClass(d.reverseExport(d.incoming.Class), nil, Restored)
	} else if d.incoming != nil {
		d.storeUntailored(d.recoverWritten())
	}
	return d.decision.Object
}
