{{- /*
The entries exclude one another, so an object causes at most one call, and one
that did not opt in causes none. Every lookup is guarded: under Fail, an error
in a condition would reject an unrelated object.
*/ -}}
{{- $auditOnly := eq .Values.mode "audit" -}}
{{- $key := "[?'csi-tailor.io/mode']" -}}
{{- $mode := printf "object.metadata.?annotations%s.or(object.metadata.?labels%s).or(object.?spec.?template.?metadata.?annotations%s)" $key $key $key -}}
{{- $recordOf := "(has(%[1]s.provisioner) ? %[1]s.?metadata : %[1]s.?spec.?template.?metadata).?annotations[?'csi-tailor.io/record'].hasValue()" -}}
{{- $newRecord := printf $recordOf "object" -}}
{{- $oldRecord := printf "(oldObject != null && %s)" (printf $recordOf "oldObject") -}}
{{- $record := printf "%s || %s" $newRecord $oldRecord -}}

{{- /* An object's own mode; a class with none may have the chart's. */ -}}
{{- $default := "'disabled'" -}}
{{- with .Values.storageClasses.mode -}}
{{- $default = printf "object.?provisioner.orValue('').matches('(?i)^(kubernetes\\\\.io/|ceph\\\\.com/cephfs$)') && !(object.provisioner in ['kubernetes.io/no-provisioner', 'kubernetes.io/host-path']) ? '%s' : 'disabled'" . -}}
{{- end -}}
{{- $effective := printf "%s.orValue(%s)" $mode $default -}}
{{- $enforce := ternary $record (printf "%s == 'enforce' || %s" $effective $record) $auditOnly -}}
{{- $audit := printf "!(%s in %s) && !(%s)" $effective (ternary "['disabled']" "['disabled', 'enforce']" $auditOnly) $record -}}

{{- /*
The API server calls again only the entry that it called first, and only if that
still matches. So a namespace's entry must keep matching the record that it has
just added, which unlike a client's is in no one's managedFields.
*/ -}}
{{- $sentRecord := "object.metadata.?managedFields.orValue([]).exists(m, m.?fieldsV1[?'f:spec'][?'f:template'][?'f:metadata'][?'f:annotations'][?'f:csi-tailor.io/record'].hasValue())" -}}
{{- $undecided := printf "!%s.hasValue() && !%s && !(%s && %s)" $mode $oldRecord $newRecord $sentRecord -}}
{{- $pod := "object.?spec.?template.?spec" -}}
{{- $csi := printf "%[1]s.?volumes.orValue([]).exists(v, v.?hostPath.?path.orValue('').matches('(kubelet/+(csi-)?plugins|/plugins_registry)(/|$)')) || [%[1]s.?containers.orValue([]), %[1]s.?initContainers.orValue([])].exists(l, l != null && l.exists(c, (c.?command.orValue([]) + c.?args.orValue([])).exists(a, a.contains('-csi-address'))))" $pod -}}

{{- $live := "(oldObject == null || !has(oldObject.metadata.deletionTimestamp)) && !(request.userInfo.?username.orValue('') in ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])" -}}
{{- $byNamespace := list (list "no-mode-or-record" $undecided) (list "csi-workload" $csi) -}}
{{- $entries := list
  (dict "name" "enforce" "policy" "Fail" "conditions" (list (list "enforced-or-tailored" $enforce)))
  (dict "name" "audit" "policy" "Ignore" "conditions" (list (list "audited" $audit)))
  (dict "name" "namespace-enforce" "policy" (ternary "Ignore" "Fail" $auditOnly) "conditions" $byNamespace
    "selector" (list (dict "key" "csi-tailor.io/mode" "operator" "In" "values" (list "enforce"))))
  (dict "name" "namespace-audit" "policy" "Ignore" "conditions" $byNamespace
    "selector" (list (dict "key" "csi-tailor.io/mode" "operator" "Exists") (dict "key" "csi-tailor.io/mode" "operator" "NotIn" "values" (list "enforce" "disabled"))))
-}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ include "csi-tailor.name" . }}
  labels:
    {{- include "csi-tailor.labels" . | nindent 4 }}
    # Gardener would otherwise turn Fail into Ignore.
    remediation.webhook.shoot.gardener.cloud/exclude: "true"
  annotations:
    # AKS would otherwise hide kube-system, where many drivers live.
    admissions.enforcer/disabled: "true"
    {{- if eq .Values.certificates.mode "cert-manager" }}
    cert-manager.io/inject-ca-from: {{ printf "%s/%s" .Release.Namespace (include "csi-tailor.name" .) | quote }}
    {{- end }}
    {{- with .Values.webhook.annotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
webhooks:
{{- range $entries }}
  - name: {{ .name }}.csi-tailor.io
    failurePolicy: {{ .policy }}
    admissionReviewVersions: [v1]
    sideEffects: None
    reinvocationPolicy: IfNeeded
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    clientConfig:
      service:
        name: {{ include "csi-tailor.name" $ }}
        namespace: {{ $.Release.Namespace | quote }}
        path: /mutate/{{ .name }}
        port: 443
      {{- if eq $.Values.certificates.mode "secret" }}
      caBundle: {{ $.Values.certificates.secret.caBundle | b64enc }}
      {{- end }}
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [daemonsets, deployments, statefulsets]
        operations: [CREATE, UPDATE]
        scope: Namespaced
      {{- if not .selector }}
      - apiGroups: [storage.k8s.io]
        apiVersions: [v1]
        resources: [storageclasses]
        operations: [CREATE, UPDATE]
        scope: Cluster
      {{- end }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [{{ $.Release.Namespace | quote }}]}
        {{- range .selector }}
        - {{ toJson . }}
        {{- end }}
    matchConditions:
      {{- range append .conditions (list "not-a-deletion" $live) }}
      - name: {{ first . }}
        expression: >-
          {{- last . | replace " || " "\n|| " | replace " && " "\n&& " | nindent 10 }}
      {{- end }}
{{- end }}
