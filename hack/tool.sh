#!/usr/bin/env bash
# Installs a pinned tool into .cache, once, and prints the folder with its programs.
# It comes from conda-forge where micromamba is installed, and otherwise through Go.
set -euo pipefail
cache=$(cd "$(dirname "$0")/.." && pwd)/.cache

# fetch NAME CONDA_PACKAGES [GO_PACKAGE]
fetch() {
  local dir=$cache/$1
  if [ ! -e "$dir/.complete" ]; then
    echo "Installing $1 into .cache" >&2
    rm -rf "$dir"
    if command -v micromamba >/dev/null; then
      # shellcheck disable=SC2086
      micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge $2 >&2
    elif [ -n "${3:-}" ]; then
      GOBIN=$dir/bin go install "$3" >&2
    else
      echo "error: $1 comes from conda-forge; install micromamba" >&2
      exit 2
    fi
    touch "$dir/.complete"
  fi
  echo "$dir/bin"
}

# kubernetes MINOR
kubernetes() {
  local server
  case $1 in
    1.29) server=1.29.4 ;;
    1.34) server=1.34.3 ;;
    *) echo "error: no pinned Kubernetes $1; use 1.29 or 1.34, or set KUBEBUILDER_ASSETS" >&2; exit 2 ;;
  esac
  fetch "kubernetes-$server" "kubernetes-server=$server kubernetes-client=$server etcd=3.4.16"
}

case ${1:-} in
  control-plane) # etcd, kube-apiserver and kubectl
    minor=${KUBERNETES_VERSION:-1.34}
    if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
      echo "$KUBEBUILDER_ASSETS"
    elif command -v micromamba >/dev/null; then
      kubernetes "$minor"
    else
      go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 use "$minor.x" --bin-dir "$cache/envtest" --print path
    fi ;;
  kubernetes) kubernetes 1.34 ;; # with the kubelet and the controllers
  helm3) fetch helm-3.19.0 kubernetes-helm=3.19.0 helm.sh/helm/v3/cmd/helm@v3.19.0 ;;
  helm4) fetch helm-4.2.0 kubernetes-helm=4.2.0 helm.sh/helm/v4/cmd/helm@v4.2.0 ;;
  promtool) # conda-forge's Prometheus lacks it.
    if ! command -v promtool >/dev/null && [ ! -x "$cache/promtool/usr/bin/promtool" ]; then
      command -v apt-get >/dev/null || { echo "error: put Prometheus' promtool on the PATH" >&2; exit 2; }
      mkdir -p "$cache/promtool"
      (
        cd "$cache/promtool"
        apt-get update -qq || true # Only root may.
        # Debian 13 gave it a package of its own.
        apt-get download -qq -o APT::Sandbox::User=root promtool 2>/dev/null || apt-get download -qq -o APT::Sandbox::User=root prometheus
        dpkg --extract ./*.deb .
      ) >&2
    fi
    dirname "$(command -v promtool || echo "$cache/promtool/usr/bin/promtool")" ;;
  golangci-lint) fetch golangci-lint-2.12.2 golangci-lint=2.12.2 github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
  *) echo "usage: $0 control-plane|kubernetes|helm3|helm4|promtool|golangci-lint" >&2; exit 2 ;;
esac
