image:
  # Required. No image is published: build one with `make image` or `make push`.
  repository: ""
  # Defaults to the chart's appVersion.
  tag: ""
  # Such as sha256:0123...; wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
# A list of {name: SECRET}.
imagePullSecrets: []

# enforce honours each object's own mode. audit only logs the patches for
# everything that is not tailored already.
mode: enforce
# Take every node for this distro instead of recognising it. See `csi-tailor distros`.
distro: ""
# The kubelet root of every node, whatever is detected.
kubeletRoot: ""
# Rules that are off by default, to run on opted-in objects too: sidecar-registry.
extraRules: []
storageClasses:
  # enforce or audit opts in every class that has an in-tree provisioner and no
  # mode of its own, for classes that no one can annotate.
  mode: ""

webhook:
  # How long the API server waits for an answer, from 1 to 30.
  timeoutSeconds: 10
  # Added to the MutatingWebhookConfiguration.
  annotations: {}

certificates:
  # self-managed: csi-tailor keeps a CA in a Secret and its own caBundle current.
  # cert-manager: cert-manager issues the certificate and injects the CA.
  # secret: you supply both.
  mode: self-managed
  selfManaged:
    # Each is renewed after two thirds of its life. The CA must last at least three leaves.
    caDuration: 8760h
    leafDuration: 168h
  certManager:
    # An issuer that fills ca.crt, as {name, kind, group}. By default the chart makes a CA.
    issuerRef: {}
  secret:
    # A kubernetes.io/tls Secret in this namespace, valid for SERVICE.NAMESPACE.svc.
    name: ""
    # The PEM certificates that sign it: --set-file certificates.secret.caBundle=ca.crt
    caBundle: ""

ports:
  # Private GKE lets its control plane reach only ports 443 and 10250 of a pod.
  webhook: 10250
  metrics: 8080
  health: 8081
# For a control plane that cannot reach pod addresses, such as EKS with a custom
# CNI. All three ports must be free on the node, where the kubelet has 10250, and
# the namespace must allow the privileged Pod Security level.
hostNetwork: false

replicaCount: 2
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
# How long a stopping replica goes on serving while the API server turns to the others.
shutdownDelaySeconds: 5
# Enough for 5,000 nodes.
resources:
  requests:
    cpu: 10m
    memory: 96Mi
  limits:
    memory: 192Mi
# system-cluster-critical suits, but GKE admits it only with a ResourceQuota for it.
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
# Drivers wait for csi-tailor, so it must run before they do. Add any taint that
# a driver removes once it is ready.
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
affinity: {}
# By default the replicas spread over nodes where they can.
topologySpreadConstraints: []
podAnnotations: {}
podLabels: {}

# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 60s
  labels: {}
# Alerts for refusals, stale decisions, errors and certificate expiry.
prometheusRule:
  enabled: false
  labels: {}

networkPolicy:
  enabled: false
  # NetworkPolicy peers that may call the webhook and scrape metrics. Empty allows
  # any source: an API server's address differs from cluster to cluster.
  webhookFrom: []
  metricsFrom: []
  # The ports of the API server's endpoints, the only ones that the pods may call.
  apiServerPorts: [443, 6443, 8443, 16443]
