# caBundle is empty.
# says: holds no certificate
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: csi-tailor}
webhooks: [{name: enforce.csi-tailor.io, clientConfig: {service: {namespace: csi-tailor, name: csi-tailor}}}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: csi-tailor-1, namespace: csi-tailor, labels: {kubernetes.io/service-name: csi-tailor}}
endpoints: [{addresses: [192.0.2.1]}]
