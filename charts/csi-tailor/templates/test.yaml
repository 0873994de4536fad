{{- /*
helm test runs status on csi-tailor's own namespace, which is exempt, so only the webhook's health counts.
To see that the API server reaches the webhook, status sends one class as a dry run.
*/ -}}
{{- include "csi-tailor.hook" (dict "root" . "name" "test" "hook" "test" "args" (list "status" (printf "deployment/%s" (include "csi-tailor.name" .)) "--namespace" .Release.Namespace) "rules" (list
  (dict "apiGroups" (list "admissionregistration.k8s.io") "resources" (list "mutatingwebhookconfigurations") "verbs" (list "list"))
  (dict "apiGroups" (list "apps") "resources" (list "deployments") "resourceNames" (list (include "csi-tailor.name" .)) "verbs" (list "list"))
  (dict "apiGroups" (list "discovery.k8s.io") "resources" (list "endpointslices") "verbs" (list "list"))
  (dict "apiGroups" (list "") "resources" (list "namespaces" "nodes") "verbs" (list "list"))
  (dict "apiGroups" (list "storage.k8s.io") "resources" (list "csinodes" "csidrivers") "verbs" (list "list"))
  (dict "apiGroups" (list "storage.k8s.io") "resources" (list "storageclasses") "resourceNames" (list "csi-tailor-status") "verbs" (list "create" "patch"))
)) }}
