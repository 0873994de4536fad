# role-selector: nodeSelector: no node has the required role and meets the other constraints, so no pod can be scheduled; managed clusters have no control-plane nodes. Drop the role from the manifest, or label a node
# unchanged
