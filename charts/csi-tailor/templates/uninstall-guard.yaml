{{- if dig "uninstallGuard" "enabled" false .Values.AsMap }}
{{- include "csi-tailor.hook" (dict "root" . "name" "uninstall-guard" "hook" "pre-delete" "args" (list "uninstall-check") "rules" (list
  (dict "apiGroups" (list "apps") "resources" (list "daemonsets" "deployments" "statefulsets") "verbs" (list "list"))
  (dict "apiGroups" (list "storage.k8s.io") "resources" (list "storageclasses") "verbs" (list "list"))
)) }}
{{- end }}
