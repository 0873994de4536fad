# No node has the driver.
# upgrade-to: 1.35
# says: Install ebs.csi.aws.com first
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: ebs.csi.aws.com}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: old}, spec: {awsElasticBlockStore: {volumeID: vol-1}}}
