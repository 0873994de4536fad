# The controller is ready for the few seconds before its next crash.
# says: keeps failing (Error)
apiVersion: v1
kind: Pod
metadata: {name: disk-controller-1-a, namespace: storage}
status:
  containerStatuses:
    - name: provisioner
      restartCount: 200
      state: {running: {startedAt: "2030-01-01T11:59:56Z"}}
      lastState: {terminated: {reason: Error, exitCode: 1, startedAt: "2030-01-01T11:54:40Z", finishedAt: "2030-01-01T11:54:50Z"}}
