package doctor

import (
	"cmp"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
)

const defaultClassKey = "storageclass.kubernetes.io/is-default-class"

func isDefault(class *storagev1.StorageClass) bool {
	return class.Annotations[defaultClassKey] == "true" || class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}

func checkDefaultClasses(e *examination) []Finding {
	defaults := filter(e.classes, isDefault)
	if len(defaults) < 2 {
		return nil
	}
	// This is the API server's own order.
	slices.SortFunc(defaults, func(a, b *storagev1.StorageClass) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	f := severalDefaults.about(Ref{Kind: "StorageClass", Name: defaults[0].Name}, "Several classes are the default. New claims that name none get this one, the newest, and not these:",
		Step{"Leave one, with this for each of the others:", e.kubectl("annotate", "--overwrite", "storageclass", "NAME", defaultClassKey+"=false")})
	for _, other := range defaults[1:] {
		f.Affected = append(f.Affected, "StorageClass "+other.Name)
	}
	return []Finding{f}
}
