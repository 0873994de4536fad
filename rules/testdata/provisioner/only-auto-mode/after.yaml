# provisioner refused: the only EBS driver here is EKS Auto Mode's, which never serves in-tree classes; to use it, set csi-tailor.io/provisioner: ebs.csi.eks.amazonaws.com
# unchanged
