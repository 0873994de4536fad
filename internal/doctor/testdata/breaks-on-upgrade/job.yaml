# Only its pod shows what a Job uses.
# upgrade-to: 1.35
# says: Job shop/import
apiVersion: v1
kind: Pod
metadata: {name: import-x, namespace: shop, ownerReferences: [{kind: Job, name: import, controller: true}]}
spec: {nodeName: a, volumes: [{name: source, gitRepo: {repository: example}}]}
status: {phase: Running}
