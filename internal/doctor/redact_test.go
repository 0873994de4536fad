package doctor

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const withCredentials = `
apiVersion: v1
kind: Node
metadata:
  name: a
  annotations: {csi-tailor.io/kubelet-root: null, k3s.io/node-env: '{"K3S_TOKEN":"hunter2"}', k3s.io/node-args: '["agent","--token","hunter2","--kubelet-arg","root-dir=/data/kubelet"]'}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: disk-node
  annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}
spec:
  template:
    metadata: {annotations: {vault: hunter2}}
    spec:
      containers:
        - name: plugin
          command: [sh, -c, 'login -phunter2 --password hunter2 https://me:hunter2@example.test/kubelet && ls /var/lib/kubelet/pods']
          args: [--key=hunter2, --token, /hunter2]
          env: [{name: API_KEY, value: hunter2}, {name: AWS_SECRET_ACCESS_KEY, value: /hunter2/Ab3}, {name: NAME, value: hunter2}]
          livenessProbe: {httpGet: {httpHeaders: [{name: Authorization, value: hunter2}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: db}
spec:
  containers: [{name: db, args: [/hunter2], env: [{name: DATA, value: /hunter2}, {name: DSN, value: "postgres://me:hunter2@db"}]}]
  volumes: [{name: share, csi: {driver: disk.example.test, volumeAttributes: {key: hunter2}}}]
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-1}, spec: {mountOptions: [password=hunter2], csi: {volumeHandle: hunter2, volumeAttributes: {key: hunter2}}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, parameters: {key: hunter2}, mountOptions: [password=hunter2]}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: old}, provisioner: kubernetes.io/glusterfs, parameters: {restuserkey: hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, stringData: {password: hunter2}}
`

func TestSavedListHasNoCredential(t *testing.T) {
	var saved []byte
	report := examineText(t, patchedCluster(t, []byte(withCredentials)), Options{Save: func(list []byte) error { saved = list; return nil }})
	assert.Empty(t, regexp.MustCompile(".*hunter2.*").FindAllString(string(saved), -1))
	again := examineText(t, saved, Options{})
	assert.Equal(t, "/data/kubelet", again.Detected[0].KubeletRoot)
	assert.Equal(t, report, again)
}

// Every later release must read this file, so it never changes.
func TestFirstSavedFormatStillOpens(t *testing.T) {
	saved, err := os.ReadFile("testdata/saved-1.yaml")
	require.NoError(t, err)
	report := examineText(t, saved, Options{})
	assert.Equal(t, []string{"image-unavailable"}, idsOf(report.Findings))
	assert.Equal(t, []string{"Pod storage/disk-node-b on b", "Pod shop/db on b"}, report.Findings[0].Affected)
	assert.Empty(t, report.NotChecked)
}
