# kubelet-root: containers[plugin].args[5]: "/backup/var/lib/kubelet" stays, since no mount shows that it is the kubelet's directory; change it by hand if it is
# kubelet-root: containers[plugin].args[6]: "/example.test/var/lib/kubelet" stays, since no mount shows that it is the kubelet's directory; change it by hand if it is
# unchanged
