# The container cannot start on a mount whose process has died.
# says: FUSE process has died
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
status:
  containerStatuses:
    - {name: db, state: {waiting: {message: 'stat /var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pvc-1/mount: transport endpoint is not connected'}}}
