# provisioner refused: parameters[Zone]: has no known equivalent for cinder.csi.openstack.org; remove it, or write a CSI class by hand
# unchanged
