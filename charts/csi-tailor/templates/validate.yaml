{{- /* Mistakes that values.schema.json cannot express. */ -}}
{{- $mistakes := list -}}
{{- if eq .Release.Namespace "kube-system" -}}
{{- $mistakes = append $mistakes "namespace: csi-tailor never tailors its own namespace, and many drivers live in kube-system; use --namespace csi-tailor --create-namespace" -}}
{{- end -}}
{{- if has .Release.Namespace (.Values.webhook.namespaces | default list) -}}
{{- $mistakes = append $mistakes "webhook.namespaces: csi-tailor never tailors its own namespace, so leave that out" -}}
{{- end -}}
{{- $ports := list (int .Values.ports.webhook) (int .Values.ports.metrics) (int .Values.ports.health) -}}
{{- if lt (len (uniq $ports)) 3 -}}
{{- $mistakes = append $mistakes "ports: webhook, metrics and health must differ" -}}
{{- end -}}
{{- if and .Values.hostNetwork (has 10250 $ports) -}}
{{- $mistakes = append $mistakes "ports: with hostNetwork, 10250 is the kubelet's; set ports.webhook to a free port such as 10260" -}}
{{- end -}}
{{- if eq .Values.certificates.mode "self-managed" -}}
{{- $leaf := include "csi-tailor.seconds" .Values.certificates.selfManaged.leafDuration | atoi -}}
{{- if lt $leaf 15 -}}
{{- $mistakes = append $mistakes "certificates.selfManaged.leafDuration: must be at least 15s" -}}
{{- end -}}
{{- if lt (include "csi-tailor.seconds" .Values.certificates.selfManaged.caDuration | atoi) (mul 3 $leaf) -}}
{{- $mistakes = append $mistakes "certificates.selfManaged.caDuration: must be at least three times leafDuration" -}}
{{- end -}}
{{- end -}}
{{- if and (ne .Values.certificates.mode "secret") .Values.certificates.secret.name -}}
{{- $mistakes = append $mistakes "certificates.secret.name: has no effect unless certificates.mode is secret" -}}
{{- end -}}
{{- with $mistakes -}}
{{- fail (printf "\n- %s" (join "\n- " .)) -}}
{{- end -}}
