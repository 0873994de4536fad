package rules

// sidecar-registry moves a sidecar's image out of a dead or frozen registry.
// It never changes a tag: later sidecars take other flags and need other rights.
//
// Fields: the image of every container and init container.

import corev1 "k8s.io/api/core/v1"

// SidecarRegistry is the rule that moves sidecars' images. It is off by default.
const SidecarRegistry Rule = "sidecar-registry"

var sidecarRegistry = definition{
	name: SidecarRegistry, planWorkload: (*editor).planSidecarRegistry,
	summary: "Moves a sidecar's image from a dead or frozen registry to registry.k8s.io. Off by default.",
	cases: func() (cases []Case) {
		for _, r := range formerRegistries {
			if r.movedTo != "" {
				cases = append(cases, Case{r.prefix, "Becomes " + r.movedTo + ", where the same tag is known to be there"})
			}
		}
		return cases
	},
}

func (e *editor) planSidecarRegistry() {
	for c := range Containers(e.pod) {
		field := Field{Kind: Image, Container: c.Name}
		switch advice, replacement := FormerRegistry(c.Image); {
		case advice == "":
		case c.ImagePullPolicy == corev1.PullNever:
			e.warn(field, Advice, "it stays, since with imagePullPolicy Never the nodes have it only under this name")
		case replacement != "":
			e.replace(field, &c.Image, replacement, "its registry is dead or frozen, and the same tag is in registry.k8s.io")
		default:
			e.warn(field, Advice, "it stays, but "+advice)
		}
	}
	for _, problem := range CheckSidecars(e.pod, e.facts.Version) {
		e.warn(problem.Field, problem.Cause, problem.Reason)
	}
}
