package rules

// The annotations and labels that csi-tailor reads and writes.
const (
	ModeKey            = "csi-tailor.io/mode"
	RulesKey           = "csi-tailor.io/rules"
	KubeletRootKey     = "csi-tailor.io/kubelet-root"
	KeepStockMountsKey = "csi-tailor.io/keep-stock-mounts"
	ReplanKey          = "csi-tailor.io/replan"
	ProvisionerKey     = "csi-tailor.io/provisioner"
	RecordKey          = "csi-tailor.io/record"
	// RootNameKey is a label, on the pods and nodes of a DaemonSet that was split by root.
	RootNameKey = "csi-tailor.io/root-name"
)
