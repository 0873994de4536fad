apiVersion: v1
kind: Service
metadata:
  {{- include "csi-tailor.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "csi-tailor.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook, protocol: TCP}
    - {name: metrics, port: 8080, targetPort: metrics, protocol: TCP}
