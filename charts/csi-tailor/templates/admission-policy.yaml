{{- /* RBAC cannot limit a patch to one field, nor a create to one name. */ -}}
{{- $api := "" -}}
{{- range list "admissionregistration.k8s.io/v1beta1" "admissionregistration.k8s.io/v1" -}}
{{- if $.Capabilities.APIVersions.Has (printf "%s/ValidatingAdmissionPolicy" .) }}{{ $api = . }}{{ end -}}
{{- end -}}
{{- if and $api (eq .Values.certificates.mode "self-managed") (dig "admissionPolicy" "enabled" true .Values.AsMap) -}}
{{- $name := include "csi-tailor.name" . -}}
{{- $policies := list
  (dict "name" "only-ca-bundle" "group" "admissionregistration.k8s.io" "resource" "mutatingwebhookconfigurations" "operations" (list "UPDATE")
    "message" "csi-tailor's ServiceAccount may change nothing but caBundle")
  (dict "name" "only-ca-secret" "group" "" "resource" "secrets" "operations" (list "CREATE" "UPDATE")
    "message" "csi-tailor's ServiceAccount may write no Secret but its own CA")
-}}
{{- range $policies }}
---
apiVersion: {{ $api }}
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-{{ .name }}
  labels:
    {{- include "csi-tailor.labels" $ | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [{{ .group | quote }}]
        apiVersions: [v1]
        resources: [{{ .resource }}]
        operations: {{ toJson .operations }}
    {{- if eq .resource "secrets" }}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ $.Release.Namespace | quote }}}
    {{- end }}
  matchConditions:
    - name: sent-by-csi-tailor
      expression: request.userInfo.username == 'system:serviceaccount:{{ $.Release.Namespace }}:{{ $name }}'
  validations:
    - message: {{ .message }}
      reason: Forbidden
      expression: |-
        {{- include "csi-tailor.cel" (list $ .name) | nindent 8 }}
---
apiVersion: {{ $api }}
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}-{{ .name }}
  labels:
    {{- include "csi-tailor.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}-{{ .name }}
  validationActions: [Deny]
{{- end }}
{{- end }}
