# csi-tailor.yaml is the chart with its default values; `make generate` renders it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - csi-tailor.yaml
images:
  # This is the name that `make image` gives. After `make push`, put yours in newName.
  - name: localhost/csi-tailor
    newName: localhost/csi-tailor
