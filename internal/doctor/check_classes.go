package doctor

import (
	"fmt"
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

func checkClasses(e *examination) (findings []Finding) {
	pending := map[string][]string{}
	for _, c := range e.claims {
		if c.volumeName == "" && c.class != nil {
			pending[*c.class] = append(pending[*c.class], c.ref.String())
		}
	}
	for _, class := range e.classes {
		ref := Ref{Kind: "StorageClass", Name: class.Name}
		findings = append(findings, ignoredKeys(tailor.FromClass(class), ref)...)
		f, found := e.checkClass(class, ref, len(pending[class.Name]) > 0)
		if f.Severity == Warning && len(pending[class.Name]) > 0 {
			f = f.hurts(pending[class.Name]...)
		}
		if found {
			findings = append(findings, f)
		}
	}
	return findings
}

func (e *examination) checkClass(class *storagev1.StorageClass, ref Ref, hasPending bool) (Finding, bool) {
	converted, plan := rules.PlanClass(class, e.facts, rules.ClassOptions{Driver: class.Annotations[rules.ProvisionerKey]})
	var inTreeMayServe bool
	for _, notice := range plan.Notices {
		switch {
		case notice.Cause == rules.PluginRemoved:
			return classPluginRemoved.about(ref, causeOf(notice), Step{Text: "Install a CSI driver for this storage, write a class for it, and delete this one."}), true
		case notice.Cause == rules.Misspelt:
			return classMisspelt.about(ref, causeOf(notice), Step{Text: "Delete the class, and create it again with that spelling."}), true
		case notice.Cause == rules.DriverMissing && notice.Refused:
			return classDriverMissing.about(ref, causeOf(notice), Step{Text: "Delete the class and create it again with that annotation, or install the usual driver."}), true
		}
		inTreeMayServe = inTreeMayServe || notice.Refused && notice.Cause == rules.Advice
	}
	if driver := driverOfClass(class); (hasPending || !inTreeMayServe) && e.isMissing(driver, hasPending) {
		cause := "It needs the CSI driver " + driver + ", which has no CSIDriver object and is registered on no node."
		if _, declared := e.facts.Drivers[driver]; declared {
			cause = "It needs the CSI driver " + driver + ", which has a CSIDriver object but is registered on no node."
		}
		return classDriverMissing.about(ref, cause, Step{Text: "Install " + driver + "."}), true
	}
	if mode, _ := tailor.FromClass(class).Mode(); len(plan.Edits) > 0 && mode != tailor.Disabled {
		return classInTree.about(ref, "It works through migration. As a class of "+converted.Provisioner+", its new volumes could use that driver's snapshots and clones.", e.recreate(class)...), true
	}
	return Finding{}, false
}

// driverOfClass returns its provisioner, or the CSI driver that migration hands it to.
func driverOfClass(class *storagev1.StorageClass) string {
	if plugin := classPlugin(class.Provisioner); plugin != nil && plugin.driver != "" {
		return plugin.driver
	}
	return class.Provisioner
}

// isMissing reports whether a provisioner is a CSI driver that is known to be absent.
func (e *examination) isMissing(driver string, hasPending bool) bool {
	// Other provisioners have no object to look for. A CSI driver's name has no slash, and by convention a dot.
	isCSI := !strings.Contains(driver, "/") && !strings.HasPrefix(driver, "k8s.io") && (strings.Contains(driver, ".") || strings.Contains(driver, "csi"))
	_, installed := e.facts.Drivers[driver]
	if hasPending && len(e.facts.Nodes) > 0 && !e.isClaimed(driver) {
		// EKS makes a CSIDriver for EFS, and nothing else of it.
		installed = e.isRegisteredAnywhere(driver)
	}
	return isCSI && !installed && e.facts.Drivers != nil && !e.someNodes
}

func (e *examination) recreate(class *storagev1.StorageClass) (steps []Step) {
	if isDefault(class) && len(filter(e.classes, isDefault)) > 1 {
		return []Step{{Text: "Leave only one default class first: the newest default wins, so recreating this one could change which."}}
	}
	if slices.ContainsFunc(e.found, func(f Finding) bool { return f.ID == webhookDown.id || f.ID == webhookUntrusted.id }) {
		return []Step{{Text: "Mend the webhook first: a class that is deleted now may not be admitted again."}}
	}
	if value, leftOut := e.rulesWith(tailor.FromClass(class), rules.Provisioner); leftOut {
		steps = []Step{{
			"Its annotation " + rules.RulesKey + " leaves out the rule that converts it. Find out why, then add it:",
			e.kubectl("annotate", "--overwrite", "storageclass/"+class.Name, rules.RulesKey+"="+value),
		}}
	}
	// With set -C, a second try cannot overwrite the only copy.
	copyFile := "storageclass-" + class.Name + ".yaml"
	return append(steps,
		Step{"Save a copy, and recreate it. Its annotations, and so its being the default, are kept, and existing volumes are not touched:", fmt.Sprintf("(set -C; %s >%s) && %s | %s",
			e.kubectl("get", "storageclass", class.Name, "-o", "yaml"), terminal.Command(copyFile),
			e.tailor("rewrite", "--rules=provisioner", "--strict", "-f", copyFile), e.kubectl("replace", "--force", "-f", "-"))},
		Step{Text: "Put the same change into the manifest that it came from, or that manifest's next apply will be rejected."})
}
