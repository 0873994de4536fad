# Nothing says where the kubelets are.
# says: The kubelet's root is only assumed; confirm it with: csi-tailor probe --annotate
apiVersion: v1
kind: Node
metadata: {name: a, annotations: null}
status: {nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata: {name: b, annotations: null}
status: {nodeInfo: {kubeletVersion: v1.34.3}}
