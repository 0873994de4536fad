package tailor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

const fsType = "csi.storage.k8s.io/fstype"

func ebsClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{Provisioner: "kubernetes.io/aws-ebs", Parameters: map[string]string{"type": "gp2", "fsType": "xfs"}}
}

func admitClass(t *testing.T, sent, stored *storagev1.StorageClass, drivers ...string) (*storagev1.StorageClass, tailor.Decision) {
	var storedJSON []byte
	if stored != nil {
		storedJSON = fixture.JSON(stored)
	}
	result, decision := admitJSON(t, "StorageClass", fixture.JSON(sent), storedJSON, fixture.Facts("managed", drivers...))
	return fixture.Decode[*storagev1.StorageClass](result), decision
}

func TestClassRecordFormat(t *testing.T) {
	stored, _ := admitClass(t, ebsClass(), nil)
	// The digests are sha256sum of "25:csi.storage.k8s.io/fstype3:xfs4:type3:gp2" and of nothing.
	assert.JSONEq(t, `{"version":1,"class":{"provisioner":"kubernetes.io/aws-ebs","parameters":{"fsType":"xfs","type":"gp2"},`+
		`"driver":"ebs.csi.aws.com","parametersDigest":"9681767ecffe5d1a","topologyDigest":"e3b0c44298fc1c14"}}`, stored.Annotations[rules.RecordKey])
}

func TestClassUpdates(t *testing.T) {
	stored, _ := admitClass(t, ebsClass(), nil)
	merged := func() *storagev1.StorageClass {
		class := stored.DeepCopy()
		class.Provisioner, class.Parameters["fsType"] = "kubernetes.io/aws-ebs", "xfs"
		return class
	}

	for name, sent := range map[string]*storagev1.StorageClass{"merged": merged(), "replaced": ebsClass(), "patched": stored} {
		result, _ := admitClass(t, sent, stored, "ebs.csi.eks.amazonaws.com")
		assert.Equal(t, stored, result, name)
	}

	for name, edit := range map[string]func(map[string]string){
		"encrypted": func(p map[string]string) { p["encrypted"] = "true" },
		"type":      func(p map[string]string) { p["type"] = "gp3" },
		"fsType":    func(p map[string]string) { delete(p, "fsType") },
		fsType:      func(p map[string]string) { p[fsType] = "ext4" },
	} {
		sent := merged()
		edit(sent.Parameters)
		_, decision := admitClass(t, sent, stored)
		assert.Empty(t, decision.Patch, "so that the API server rejects the edit to %s", name)
		assert.Contains(t, notices(decision), `parameter "`+name+`" differs`)
	}

	disabled := merged()
	disabled.Annotations[rules.ModeKey] = "disabled"
	result, decision := admitClass(t, disabled, stored)
	assert.Equal(t, stored.Parameters, result.Parameters)
	assert.Equal(t, stored.Annotations[rules.RecordKey], result.Annotations[rules.RecordKey])
	assert.Contains(t, notices(decision), "cannot restore a class")

	_, decision = admitClass(t, ebsClass(), ebsClass())
	assert.Empty(t, decision.Patch, "a class stored as in-tree")
	assert.Contains(t, notices(decision), "only deleting and creating it again converts it")
}

func TestExportedClass(t *testing.T) {
	exported, _ := admitClass(t, ebsClass(), nil)
	result, _ := admitClass(t, exported, nil, "ebs.csi.eks.amazonaws.com")
	assert.Equal(t, ebsClass(), result, "is planned afresh, and here left in-tree")

	exported.Parameters["encrypted"] = "true"
	result, _ = admitClass(t, exported, nil)
	exported.Annotations = nil
	assert.Equal(t, exported, result, "keeps an edit made to the copy")
}
