package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/csi-tailor/csi-tailor/rules"
)

// newestKnown is the last minor release whose source the tables come from.
const newestKnown = 37

// checkUpgrade lists what works today, and will not at the version asked about.
func checkUpgrade(e *examination) (findings []Finding) {
	if e.UpgradeTo == nil {
		return nil
	}
	users := slices.Clone(e.inTreeUsers)
	for _, class := range e.classes {
		users = append(users, inTreeUser{Ref{Kind: "StorageClass", Name: class.Name}, classPlugin(class.Provisioner)})
	}
	for _, name := range slices.Sorted(maps.Keys(e.volumes)) {
		users = append(users, inTreeUser{Ref{Kind: "PersistentVolume", Name: name}, e.volumes[name].inTree})
	}
	for _, user := range users {
		plugin := user.plugin
		if plugin == nil || !plugin.endsBy(e.UpgradeTo) {
			continue
		}
		// A CSIDriver object alone serves nothing.
		installed := e.isRegisteredAnywhere(plugin.driver)
		switch {
		case plugin.driver == "" && (user.ref.Kind != "PersistentVolume" || !plugin.endsBy(e.facts.Version)):
			findings = append(findings, breaksOnUpgrade.about(user.ref, fmt.Sprintf("It uses %s volumes, which stop working at Kubernetes 1.%d.", plugin.field, plugin.until), replaceVolume(user.ref, plugin)))
		case plugin.driver != "" && !installed:
			f := breaksOnUpgrade.about(Ref{Kind: "CSIDriver", Name: plugin.driver},
				fmt.Sprintf("From Kubernetes 1.%d, %s volumes need this driver, which was not seen on any node.", plugin.until, plugin.field), Step{Text: "Install " + plugin.driver + " first."})
			f.Affected = []string{user.ref.String()}
			findings = append(findings, f)
		}
	}
	for _, w := range e.workloads {
		today := rules.CheckSidecars(w.pod(), cmp.Or(e.inventory.ServerVersion, e.facts.Version))
		for _, problem := range rules.CheckSidecars(w.pod(), e.UpgradeTo) {
			if !slices.Contains(today, problem) {
				findings = append(findings, breaksOnUpgrade.about(w.ref, causeOf(problem), upgradeTheDriver))
			}
		}
	}
	return findings
}
