{{- with .Values.networkPolicy }}
{{- if .enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "csi-tailor.metadata" $ | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "csi-tailor.selector" $ | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $port, $from := dict "webhook" .webhookFrom "metrics" .metricsFrom "health" list }}
    - ports: [{port: {{ get $.Values.ports $port }}, protocol: TCP}]
      {{- with $from }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
  egress:
    - ports:
        {{- range .apiServerPorts }}
        - {port: {{ . }}, protocol: TCP}
        {{- end }}
    # Some platforms give pods the API server's name instead of its address.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}
{{- end }}
