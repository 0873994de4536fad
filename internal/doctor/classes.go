package doctor

import (
	"fmt"
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	csitrans "k8s.io/csi-translation-lib"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

func (e *examination) checkClasses() {
	for _, class := range e.classes {
		f := Finding{Severity: Warning, Object: Ref{Kind: "StorageClass", Name: class.Name}, Affected: e.pending[class.Name]}
		if len(f.Affected) > 0 {
			f.Severity = Error
		}
		converted, plan := rules.PlanClass(class, e.facts, rules.ClassOptions{Driver: class.Annotations[rules.ProvisionerKey]})
		find := func(cause rules.Cause) int {
			return slices.IndexFunc(plan.Notices, func(n rules.Notice) bool { return n.Cause == cause })
		}
		driver := e.missingDriver(class, slices.ContainsFunc(plan.Notices, func(n rules.Notice) bool { return n.Refused && n.Cause == rules.Advice }))
		mode, _ := tailor.FromClass(class).Mode()
		switch removed, missing := find(rules.PluginRemoved), find(rules.DriverMissing); {
		case removed >= 0:
			f.ID, f.Cause = "class-plugin-removed", causeOf(plan.Notices[removed])
			f.Fix = []Step{{Text: "Install a CSI driver for this storage, write a class for it, and delete this one."}}
		case find(rules.Misspelt) >= 0:
			f.ID, f.Cause = "class-provisioner-misspelt", causeOf(plan.Notices[find(rules.Misspelt)])
			f.Fix = []Step{{Text: "Delete the class, and create it again with that spelling."}}
		case missing >= 0 && plan.Notices[missing].Refused:
			f.ID, f.Cause = "class-driver-missing", causeOf(plan.Notices[missing])
			f.Fix = []Step{{Text: "Delete the class and create it again with that annotation, or install the usual driver."}}
		case driver != "":
			f.ID, f.Cause = "class-driver-missing", "It needs the CSI driver "+driver+", which has no CSIDriver object and is registered on no node."
			if _, declared := e.facts.Drivers[driver]; declared {
				f.Cause = "It needs the CSI driver " + driver + ", which has a CSIDriver object but is registered on no node."
			}
			f.Fix = []Step{{Text: "Install " + driver + "."}}
		case len(plan.Edits) > 0 && mode != tailor.Disabled:
			f.ID, f.Severity, f.Affected, f.Fix = "class-in-tree", Advice, nil, e.recreate(class)
			f.Cause = "It works through migration. As a class of " + converted.Provisioner + ", its new volumes could use that driver's snapshots and clones."
		default:
			continue
		}
		e.add(f)
	}
}

// missingDriver returns the CSI driver that a class needs, if it is known to be absent.
func (e *examination) missingDriver(class *storagev1.StorageClass, inTreeMayServe bool) string {
	driver := class.Provisioner
	if migrated, err := csitrans.New().GetCSINameFromInTreeName(driver); err == nil && (len(e.pending[class.Name]) > 0 || !inTreeMayServe) {
		driver = migrated
	}
	// Other provisioners have no object to look for. A CSI driver's name has no slash, and by convention a dot.
	isCSI := !strings.Contains(driver, "/") && (strings.Contains(driver, ".") || strings.Contains(driver, "csi"))
	_, installed := e.facts.Drivers[driver]
	if len(e.pending[class.Name]) > 0 && len(e.facts.Nodes) > 0 && !e.hasNodePlugin(driver) {
		// EKS makes a CSIDriver for EFS, and nothing else of it.
		installed = slices.ContainsFunc(e.facts.Nodes, func(n rules.Node) bool { return slices.Contains(n.Drivers, driver) })
	}
	if installed || e.facts.Drivers == nil || !isCSI {
		return ""
	}
	return driver
}

func (e *examination) hasNodePlugin(driver string) bool {
	_, claimed := e.plugins()
	return claimed[driver]
}

func isDefault(class *storagev1.StorageClass) bool {
	return class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
		class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}

func (e *examination) recreate(class *storagev1.StorageClass) (steps []Step) {
	if isDefault(class) && slices.ContainsFunc(e.classes, func(other *storagev1.StorageClass) bool { return other != class && isDefault(other) }) {
		return []Step{{Text: "Leave only one default class first: the newest default wins, so recreating this one could change which."}}
	}
	if slices.ContainsFunc(e.report.Findings, func(f Finding) bool { return f.ID == "webhook-down" || f.ID == "webhook-untrusted" }) {
		return []Step{{Text: "Mend the webhook first: a class that is deleted now may not be admitted again."}}
	}
	if value, leftOut := rulesWith(tailor.FromClass(class), rules.Provisioner); leftOut {
		steps = []Step{{
			"Its annotation " + rules.RulesKey + " leaves out the rule that converts it. Find out why, then add it:",
			e.kubectl("annotate", "--overwrite", "storageclass/"+class.Name, rules.RulesKey+"="+value),
		}}
	}
	// With set -C, a second try cannot overwrite the only copy.
	copyFile := "storageclass-" + class.Name + ".yaml"
	return append(steps, []Step{
		{"Save a copy, and recreate it. Its annotations, and so its being the default, are kept, and existing volumes are not touched:", fmt.Sprintf("(set -C; %s >%s) && %s | %s",
			e.kubectl("get", "storageclass", class.Name, "-o", "yaml"), terminal.Command(copyFile),
			e.tailor("rewrite", "--rules=provisioner", "--strict", "-f", copyFile), e.kubectl("replace", "--force", "-f", "-"))},
		{Text: "Put the same change into the manifest that it came from, or that manifest's next apply will be rejected."},
	}...)
}
