# provisioner refused: nothing serves "Kubernetes.io/aws-ebs", since a provisioner's name is case-sensitive, so its claims stay Pending; write kubernetes.io/aws-ebs
# unchanged
