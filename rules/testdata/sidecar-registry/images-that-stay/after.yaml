# sidecar-registry: containers[unpublished].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# sidecar-registry: containers[canary].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# sidecar-registry: containers[untagged].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# sidecar-registry: containers[digest].image: it stays, but quay.io/k8scsi no longer serves images, and the digest may differ under registry.k8s.io/sig-storage/; change the image by hand
# sidecar-registry: containers[driver].image: it stays, but quay.io/k8scsi no longer serves images, and this tag is not known to be under registry.k8s.io/sig-storage/; upgrade the driver
# unchanged
