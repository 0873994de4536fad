# The storage refuses the new size.
# says: over the largest size
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
status: {conditions: [{type: ControllerResizeError, status: "True", message: over the largest size}]}
