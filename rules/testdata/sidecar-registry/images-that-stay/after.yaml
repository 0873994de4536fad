# sidecar-registry: containers[unpublished].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# sidecar-registry: containers[canary].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# sidecar-registry: containers[untagged].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# sidecar-registry: containers[digest].image: it stays, but quay.io/k8scsi no longer serves images, and the digest may differ under registry.k8s.io/sig-storage/; change the image by hand
# sidecar-registry: containers[driver].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# sidecar-registry: containers[preloaded].image: it stays, since with imagePullPolicy Never the nodes have it only under this name
# sidecar-registry: containers[frozen].image: it stays, but k8s.gcr.io/sig-storage is frozen, and fails behind allow-lists, and this tag is not known to be under registry.k8s.io/sig-storage/; try the same path and tag there
# unchanged
