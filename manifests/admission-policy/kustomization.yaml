# For Kubernetes 1.30 and later: kubectl apply -k manifests/admission-policy
# policy.yaml limits what csi-tailor's ServiceAccount may write; `make generate` renders it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - policy.yaml
