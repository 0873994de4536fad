# The runtime trips over a volume that is not a CSI one.
# says: stale NFS file handle
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {volumes: [{name: share, nfs: {server: nas, path: /x}}]}
status:
  phase: Pending
  containerStatuses:
    - name: db
      state: {waiting: {reason: CreateContainerError, message: 'stat /var/lib/kubelet/pods/u/volumes/kubernetes.io~nfs/share: stale NFS file handle'}}
