distro: rke1
kubeletRoot: /data/kubelet
imagePullSecrets: [{name: mirror}]
hostNetwork: true
ports: {webhook: 10260, metrics: 10261, health: 10262}
priorityClassName: system-cluster-critical
podAnnotations: {note: "a: {b}\n#"}
podLabels: {team: storage}
podDisruptionBudget: {maxUnavailable: 50%}
webhook: {annotations: {a: b}}
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: storage}}}
topologySpreadConstraints:
  - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}
networkPolicy:
  enabled: true
  webhookFrom: [{ipBlock: {cidr: 192.0.2.0/24}}]
