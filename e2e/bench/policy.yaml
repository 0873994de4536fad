# What a user could write instead of installing csi-tailor: kubelet-root and
# role-selector for MicroK8s, for any driver, with no checks and no record.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: bench
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments, statefulsets], operations: [CREATE]}
  variables:
    - {name: root, expression: "'/var/snap/microk8s/common/var/lib/kubelet'"}
    - {name: spec, expression: object.spec.template.spec}
    - name: containers
      expression: >-
        [variables.spec.containers.transformMapEntry(n, c, {'containers/%d'.format([n]): c}),
         variables.spec.?initContainers.orValue([]).transformMapEntry(n, c, {'initContainers/%d'.format([n]): c})].transformMapEntry(_, part, part)
    - name: texts
      expression: >-
        [variables.spec.?volumes.orValue([]).transformMapEntry(n, v, has(v.hostPath) && v.hostPath.path.contains('/kubelet'), {'volumes/%d/hostPath/path'.format([n]): v.hostPath.path}),
         variables.containers.transformMapEntry(at, c, c.?volumeMounts.orValue([]).transformMapEntry(n, m, m.mountPath.contains('/kubelet'), {'%s/volumeMounts/%d/mountPath'.format([at, n]): m.mountPath})),
         variables.containers.transformMapEntry(at, c, c.?command.orValue([]).transformMapEntry(n, word, word.contains('/kubelet'), {'%s/command/%d'.format([at, n]): word})),
         variables.containers.transformMapEntry(at, c, c.?args.orValue([]).transformMapEntry(n, word, word.contains('/kubelet'), {'%s/args/%d'.format([at, n]): word})),
         variables.containers.transformMapEntry(at, c, c.?env.orValue([]).transformMapEntry(n, e, has(e.value) && e.value.contains('/kubelet'), {'%s/env/%d/value'.format([at, n]): e.value}))
        ].transformMapEntry(_, part, part)
    - name: roleKeys
      expression: >-
        variables.spec.?nodeSelector.orValue({}).transformList(key, value, key.startsWith('node-role.kubernetes.io/') && value in ['', 'true'], string(key))
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          variables.texts.transformList(at, text, text.matches('(^|=|unix:(//)?)/var/lib/kubelet(/|$)'),
            JSONPatch{op: 'replace', path: '/spec/template/spec/' + at, value: text.replace('/var/lib/kubelet', variables.root)})
    - patchType: JSONPatch
      jsonPatch:
        # It leaves a workload that has affinity of its own.
        expression: >-
          variables.roleKeys.size() == 0 || has(variables.spec.affinity) ? [] :
          variables.roleKeys.map(key, JSONPatch{op: 'remove', path: '/spec/template/spec/nodeSelector/' + jsonpatch.escapeKey(key)}) +
          [JSONPatch{op: 'add', path: '/spec/template/spec/affinity', value: {'nodeAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': {'nodeSelectorTerms': [
            {'matchExpressions': variables.roleKeys.map(key, {'key': key, 'operator': 'Exists'})},
            {'matchExpressions': [{'key': 'node.kubernetes.io/microk8s-controlplane', 'operator': 'Exists'}]}]}}}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: bench
spec:
  policyName: bench
  matchResources:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: policy}
