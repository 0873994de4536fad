#!/usr/bin/env bash
# generate.sh FOLDER: writes every generated file under a folder, which may be the checkout.
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "$0")/.."
go run ./hack/reference "$out"
helm=$(hack/tool.sh helm4)/helm
render() {
  "$helm" template csi-tailor charts/csi-tailor --namespace csi-tailor --skip-tests --kube-version 1.29.0 --set image.repository=localhost/csi-tailor "$@"
}
mkdir -p "$out/manifests/admission-policy"
render >"$out/manifests/csi-tailor.yaml"
render --api-versions admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy --show-only templates/admission-policy.yaml >"$out/manifests/admission-policy/policy.yaml"
