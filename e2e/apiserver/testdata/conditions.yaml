# Each row patches a stored DaemonSet, and names the entry that the API server must call.
# stored is an untailored driver unless it says otherwise; namespace is the namespace's mode.
- {name: no opt-in, patch: &any {metadata: {labels: {a: b}}}}
- {name: enforce, patch: {metadata: {annotations: {csi-tailor.io/mode: enforce}}}, calls: enforce}
- {name: audit, patch: {metadata: {labels: {csi-tailor.io/mode: audit}}}, calls: audit}
- {name: a mistyped mode, patch: {spec: {template: {metadata: {annotations: {csi-tailor.io/mode: Enforce}}}}}, calls: audit}
- {name: disabled, namespace: enforce, patch: &disabled {metadata: {annotations: {csi-tailor.io/mode: disabled}}}}
- {name: disabled with a record, stored: tailored, patch: *disabled, calls: enforce}
- {name: audit with a record, stored: tailored, patch: {metadata: {annotations: {csi-tailor.io/mode: audit}}}, calls: enforce}
- name: a record that only the stored object has
  stored: tailored
  namespace: enforce
  patch: {metadata: {annotations: null}, spec: {template: {metadata: {annotations: null}}}}
  calls: enforce
- name: a record that a client sends
  namespace: audit
  patch: {spec: {template: {metadata: {annotations: {csi-tailor.io/record: '{"version":1,"tolerations":[{"key":"a"}]}'}}}}}
  calls: enforce
- {name: an enforced namespace, namespace: enforce, patch: *any, calls: namespace-enforce}
- {name: an audited namespace, namespace: audit, patch: *any, calls: namespace-audit}
- {name: no plugin in an enforced namespace, stored: program, namespace: enforce, patch: *any}
- {name: a finalizer's removal, stored: deleting, patch: {metadata: {finalizers: null}}}
- {name: the garbage collector, stored: tailored, as: "system:serviceaccount:kube-system:generic-garbage-collector", patch: *any}
- {name: the controller manager, stored: tailored, as: "system:kube-controller-manager", patch: *any}
