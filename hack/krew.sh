#!/usr/bin/env bash
# krew.sh VERSION URL <checksums.txt: prints the krew manifest for archives that will be served under a URL.
set -euo pipefail
cat <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: csi-tailor
spec:
  version: v$1
  shortDescription: Explain and mend stuck CSI storage
  description: |
    Says why claims, pods and CSI drivers are stuck, and fits drivers'
    manifests to clusters whose kubelet is not in /var/lib/kubelet.
  platforms:
EOF
while read -r checksum archive; do
  IFS=- read -r os arch <<<"$(basename "${archive#csi-tailor-"$1"-}" .tar.gz)"
  cat <<EOF
    - selector: {matchLabels: {os: $os, arch: $arch}}
      uri: $2/$archive
      sha256: "$checksum"
      bin: csi-tailor
EOF
done
