# provisioner refused: parameters[csi.storage.k8s.io/fsType]: external-provisioner rejects reserved keys that it does not know, and minds their case; correct it
# unchanged
