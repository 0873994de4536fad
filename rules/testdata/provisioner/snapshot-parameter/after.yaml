# provisioner refused: parameters[outpostArn]: has no known equivalent for ebs.csi.aws.com; remove it, or write a CSI class by hand
# unchanged
