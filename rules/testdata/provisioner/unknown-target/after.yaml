# provisioner refused: csi-tailor.io/provisioner names "ebs.csi.eks.amazonaws.com", which cannot replace kubernetes.io/gce-pd; use pd.csi.storage.gke.io or remove it
# unchanged
