# Keys that become one are intersected.
# cluster: managed
# drivers: pd.csi.storage.gke.io
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/gce-pd
allowedTopologies:
  - matchLabelExpressions:
      - {key: failure-domain.beta.kubernetes.io/zone, values: [a, b]}
      - {key: topology.kubernetes.io/zone, values: [b, c]}
  - matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [b]}]
