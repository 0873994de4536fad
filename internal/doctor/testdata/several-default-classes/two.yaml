# A second default has come.
# says: several-default-classes: StorageClass slow
# says: StorageClass fast
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: slow, creationTimestamp: "2030-01-01T11:00:00Z", annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: disk.example.test
