# provisioner refused: pxd.portworx.com is not known to be installed, and before Kubernetes 1.33 the in-tree plugin may still serve this class; install the driver first
# unchanged
