{{- if eq .Values.certificates.mode "cert-manager" }}
{{- $name := include "csi-tailor.name" . -}}
{{- $issuer := .Values.certificates.certManager.issuerRef -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "csi-tailor.metadata" . | nindent 2 }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: [{{ include "csi-tailor.dnsName" . }}]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  usages: [digital signature, server auth]
  issuerRef:
    {{- $issuer | default (dict "kind" "Issuer" "name" $name) | toYaml | nindent 4 }}
{{- if not $issuer }}
---
# A CA between the two keeps the caBundle still while the leaf is renewed.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "csi-tailor.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-root
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "csi-tailor.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: csi-tailor-root
  secretName: {{ $name }}-root
  duration: 43800h
  # With the same key, a renewed CA still vouches for the leaf being served.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "csi-tailor.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
