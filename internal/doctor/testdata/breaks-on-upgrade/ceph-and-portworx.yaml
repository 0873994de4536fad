# Two plugins end at 1.31.
# finds: breaks-on-upgrade breaks-on-upgrade
# upgrade-to: 1.31
# says: PersistentVolume pvc-1
# says: CronJob shop/report
# says: Install pxd.portworx.com first.
{apiVersion: v1, kind: ConfigMap, metadata: {name: csi-tailor-doctor}, data: {serverVersion: "1.30"}}
---
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {nodeInfo: {kubeletVersion: v1.30.1}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b}, status: {nodeInfo: {kubeletVersion: v1.30.1}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-1}, spec: {csi: null, cephfs: {monitors: [mon]}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec: {jobTemplate: {spec: {template: {spec: {volumes: [{name: data, portworxVolume: {volumeID: one}}]}}}}}
