//go:build kubelet

package kubelet_test

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

const stock = fixture.StockRoot

func hostPath(name, path string) corev1.Volume {
	volume := fixture.HostPath(name, path)
	volume.HostPath.Type = new(corev1.HostPathDirectoryOrCreate)
	return volume
}

func sidecar(name string, command ...string) corev1.Container {
	return corev1.Container{
		Name: name, Image: toolsImage, Command: append(command, "--csi-address=/csi/csi.sock"),
		VolumeMounts: []corev1.VolumeMount{{Name: "socket", MountPath: "/csi"}},
	}
}

func provisioner() corev1.Container {
	return sidecar("provisioner", "csi-provisioner", "--retry-interval-max=2s")
}

func plugin(driver string) corev1.Container {
	return corev1.Container{
		Name: "plugin", Image: toolsImage, Command: []string{"driver", "--name=" + driver},
		Env:          []corev1.EnvVar{{Name: "CSI_ENDPOINT", Value: "unix:///csi/csi.sock"}},
		VolumeMounts: []corev1.VolumeMount{{Name: "socket", MountPath: "/csi"}, {Name: "backing", MountPath: "/backing"}},
	}
}

func podTemplate(app string, spec corev1.PodSpec) (*metav1.LabelSelector, corev1.PodTemplateSpec) {
	labels := map[string]string{"app": app}
	spec.TerminationGracePeriodSeconds = new(int64(2))
	spec.Volumes = append(spec.Volumes, hostPath("backing", backing))
	return &metav1.LabelSelector{MatchLabels: labels}, corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec}
}

// nodePlugin is written as upstream drivers are, and provisions too.
func nodePlugin(driver string, on *node) *appsv1.DaemonSet {
	main := plugin(driver)
	main.SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: "kubelet", MountPath: stock, MountPropagation: new(corev1.MountPropagationBidirectional)})
	registrar := sidecar("registrar", "csi-node-driver-registrar", "--kubelet-registration-path="+stock+"/plugins/"+driver+"/csi.sock")
	registrar.VolumeMounts = append(registrar.VolumeMounts, corev1.VolumeMount{Name: "registration", MountPath: "/registration"})

	ds := &appsv1.DaemonSet{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "DaemonSet"}, ObjectMeta: metav1.ObjectMeta{Name: "driver"}}
	ds.Spec.Selector, ds.Spec.Template = podTemplate("driver", corev1.PodSpec{
		NodeSelector: map[string]string{corev1.LabelHostname: on.name},
		Tolerations:  []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		Containers:   []corev1.Container{main, registrar, provisioner()},
		Volumes: []corev1.Volume{
			hostPath("socket", stock+"/plugins/"+driver), hostPath("registration", stock+"/plugins_registry"), hostPath("kubelet", stock),
		},
	})
	return ds
}

func controller(driver string) *appsv1.Deployment {
	d := &appsv1.Deployment{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: metav1.ObjectMeta{Name: "controller"}}
	d.Spec.Selector, d.Spec.Template = podTemplate("controller", corev1.PodSpec{
		Containers: []corev1.Container{plugin(driver), provisioner()}, Volumes: []corev1.Volume{{Name: "socket"}},
	})
	return d
}

func csiDriver(driver string) *storagev1.CSIDriver {
	return &storagev1.CSIDriver{
		TypeMeta: metav1.TypeMeta{APIVersion: "storage.k8s.io/v1", Kind: "CSIDriver"}, ObjectMeta: metav1.ObjectMeta{Name: driver},
		Spec: storagev1.CSIDriverSpec{AttachRequired: new(false), VolumeLifecycleModes: []storagev1.VolumeLifecycleMode{"Persistent", "Ephemeral"}},
	}
}

func storageClass(name, provisioner string) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		TypeMeta: metav1.TypeMeta{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass"}, ObjectMeta: metav1.ObjectMeta{Name: name}, Provisioner: provisioner,
	}
}

func enforced[T metav1.Object](object T) T {
	object.SetAnnotations(map[string]string{"csi-tailor.io/mode": "enforce"})
	return object
}
