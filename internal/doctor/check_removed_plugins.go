package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
)

// kubeletVersion returns that of a node, or else the oldest in the cluster.
func (e *examination) kubeletVersion(node string) *version.Version {
	if n := e.nodes[node]; n != nil {
		return cmp.Or(n.Version, e.facts.Version)
	}
	return e.facts.Version
}

func checkRemovedPlugins(e *examination) (findings []Finding) {
	for _, name := range slices.Sorted(maps.Keys(e.volumes)) {
		if v := e.volumes[name]; v.inTree != nil && v.driver == "" && v.inTree.endsBy(e.facts.Version) {
			findings = append(findings, removedPlugin(Ref{Kind: "PersistentVolume", Name: name}, v.inTree))
		}
	}
	return findings
}

func removedPlugin(object Ref, plugin *inTreePlugin) Finding {
	return volumePluginRemoved.about(object, fmt.Sprintf("It is a %s volume, which no kubelet can mount from Kubernetes 1.%d.", plugin.field, plugin.until), replaceVolume(object, plugin))
}

func replaceVolume(object Ref, plugin *inTreePlugin) Step {
	if object.Kind != "PersistentVolume" {
		return Step{Text: "Use " + plugin.successor + " instead."}
	}
	return Step{Text: "A volume's source cannot change. Set its reclaim policy to Retain, then make a new volume and claim for the same data with " + plugin.successor + "."}
}
