# role-toleration: tolerations: the taint node-role.kubernetes.io/control-plane:NoSchedule keeps the pods off the nodes that they require (cp); add a toleration to the manifest
# unchanged
