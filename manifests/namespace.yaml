apiVersion: v1
kind: Namespace
metadata:
  name: csi-tailor
  labels:
    pod-security.kubernetes.io/enforce: restricted
