package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/csi-tailor/csi-tailor/rules"
)

const (
	csiVolumes  = "volumes/kubernetes.io~csi"
	csiDevices  = "volumeDevices/kubernetes.io~csi"
	volDataName = "vol_data.json"
	// maxEntries bounds the time spent measuring one volume.
	maxEntries = 100_000
)

// inspection walks one kubelet directory. It never enters a mount, where a
// dead file server could hang it, and never follows a link.
type inspection struct {
	*Report
	dir fs.FS
	// mountPoints holds paths relative to the root. It is nil where they are unknown.
	mountPoints map[string]bool
	podNames    map[string]string
	running     map[string]bool
}

// Inspect changes nothing.
func (h Host) Inspect(context.Context) (*Report, error) {
	k, err := h.findKubelet()
	if err != nil {
		return nil, err
	}
	report := &Report{KubeletRoot: k.root, Evidence: k.evidence, KubeletStarted: k.started, SharedMount: Unknown, PodUIDs: []string{}, Findings: []Finding{}}
	if k.root == "" {
		return report, nil
	}
	dir, err := h.resolve(k.root)
	if err != nil {
		return nil, err
	}
	i := &inspection{Report: report, dir: os.DirFS(dir), podNames: h.podNames(), running: h.podsWithProcesses()}
	// Mounts are listed by their real paths, and the root may be behind a link.
	if resolved, err := filepath.Rel(h.Dir, dir); err == nil && len(k.mounts) > 0 {
		i.checkMounts(path.Join("/", resolved), k.mounts)
	}
	for _, plugins := range []string{"plugins_registry", "plugins", "csi-plugins"} {
		i.checkSockets(plugins, 0)
	}
	for _, pod := range i.list("pods") {
		if !pod.IsDir() {
			continue
		}
		i.PodUIDs = append(i.PodUIDs, pod.Name())
		for _, volume := range i.list(path.Join("pods", pod.Name(), csiVolumes)) {
			if volume.IsDir() {
				i.checkVolume(pod.Name(), volume.Name())
			}
		}
		for _, device := range i.list(path.Join("pods", pod.Name(), csiDevices)) {
			i.checkBlockVolume(pod.Name(), device.Name())
		}
	}
	return report, nil
}

// podNames reads the log directories, which are called NAMESPACE_NAME_UID.
func (h Host) podNames() map[string]string {
	names := map[string]string{}
	dir, _ := h.resolve("/var/log/pods")
	// Without them, pods go by their UIDs.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if parts := strings.Split(entry.Name(), "_"); len(parts) == 3 {
			names[parts[2]] = parts[0] + "/" + parts[1]
		}
	}
	return names
}

func (i *inspection) add(name string, f Finding) {
	f.Path = path.Join(i.KubeletRoot, name)
	// The path is pods/UID/volumes/kubernetes.io~csi/VOLUME, or some way above or below.
	if parts := append(strings.Split(name, "/"), "", "", "", ""); parts[0] == "pods" {
		f.PodUID, f.Pod, f.Volume = parts[1], i.podNames[parts[1]], parts[4]
	}
	i.Findings = append(i.Findings, f)
}

func (i *inspection) list(name string) []fs.DirEntry {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if info, err := fs.Lstat(i.dir, dir); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			i.add(dir, Finding{ID: Unreadable, Message: "This is a link, which is not followed, so what it holds is unknown."})
			return nil
		}
	}
	entries, err := fs.ReadDir(i.dir, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		i.add(name, Finding{ID: Unreadable, Message: fmt.Sprintf("What this holds is unknown: %v. Is this running as root?", errors.Unwrap(err))})
	}
	return entries
}

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

func (i *inspection) checkMounts(root string, mounts []*procfs.MountInfo) {
	i.mountPoints = map[string]bool{}
	var holder *procfs.MountInfo
	for _, mount := range mounts {
		point := unescapeMount.Replace(mount.MountPoint)
		if name, inside := strings.CutPrefix(point, root+"/"); inside {
			i.mountPoints[name] = true
		}
		if strings.HasPrefix(root+"/", strings.TrimSuffix(point, "/")+"/") && (holder == nil || len(mount.MountPoint) >= len(holder.MountPoint)) {
			holder = mount
		}
	}
	if holder == nil {
		return
	}
	i.SharedMount = Yes
	if _, shared := holder.OptionalFields["shared"]; !shared {
		i.SharedMount = No
		i.add("", Finding{ID: NotShared, Message: "It is on the mount " + holder.MountPoint + ", which is not shared, so drivers' mounts cannot reach pods. Run mount --make-rshared on that."})
	}
}

func (i *inspection) checkSockets(name string, depth int) {
	const maxDepth = 3
	for _, entry := range i.list(name) {
		child := path.Join(name, entry.Name())
		switch length := len(path.Join(i.KubeletRoot, child)); {
		case i.mountPoints[child] || child == "plugins/kubernetes.io":
		case entry.IsDir() && depth < maxDepth:
			i.checkSockets(child, depth+1)
		case entry.Type()&fs.ModeSocket != 0 && length > rules.MaxSocketPath:
			i.add(child, Finding{ID: SocketTooLong, Message: fmt.Sprintf("The path has %d bytes and Linux allows %d, so the kubelet cannot dial this socket.", length, rules.MaxSocketPath)})
		}
	}
}

// blockDataDir is where the kubelet keeps a raw block volume's vol_data.json, for all of its pods.
func blockDataDir(volume string) string {
	return path.Join("plugins/kubernetes.io/csi/volumeDevices", volume, "data")
}

const missingVolData = "Without " + volDataName + " the kubelet cannot unmount this volume, so its pod never finishes deleting. 'csi-tailor node repair' writes it back."

func (i *inspection) lacks(name string) bool {
	_, err := fs.Lstat(i.dir, name)
	return errors.Is(err, fs.ErrNotExist)
}

func (i *inspection) checkBlockVolume(podUID, volume string) {
	if dir := blockDataDir(volume); i.lacks(path.Join(dir, volDataName)) {
		i.add(dir, Finding{ID: MissingVolData, Message: missingVolData, PodUID: podUID, Pod: i.podNames[podUID], Volume: volume})
	}
}

func (i *inspection) checkVolume(podUID, volume string) {
	dir := path.Join("pods", podUID, csiVolumes, volume)
	var f Finding
	if i.lacks(path.Join(dir, volDataName)) {
		f.ID, f.Message = MissingVolData, missingVolData
		i.add(dir, f)
	}

	target := path.Join(dir, "mount")
	if i.mountPoints == nil {
		f.ID, f.Message = Unreadable, "The kubelet's mounts cannot be read, so whether this is mounted is unknown."
		i.add(target, f)
		return
	}
	if i.mountPoints[target] {
		stopped := len(i.running) > 0 && !i.running[podUID]
		i.Mounted = append(i.Mounted, Volume{podUID, volume, path.Join(i.KubeletRoot, target), stopped})
		// A pod that has yet to start has no process either, but has had no container.
		if f.ID == "" && stopped && !i.lacks(path.Join("pods", podUID, "containers")) {
			i.add(target, Finding{ID: StillMounted, Message: "The pod has stopped, but this is still mounted. If it stays so, the driver has not unmounted it " +
				"and the pod never finishes deleting. 'csi-tailor node repair' unmounts it."})
		}
		return
	}
	if len(i.list(target)) == 0 {
		return
	}
	var entries int
	amount := "%d files with %d bytes"
	// What cannot be read is left out of the count.
	_ = fs.WalkDir(i.dir, target, func(name string, entry fs.DirEntry, _ error) error {
		if entries++; entries > maxEntries {
			amount = "at least " + amount
			return fs.SkipAll
		}
		if entry == nil || entry.IsDir() && i.mountPoints[name] {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			f.Files, f.Bytes = f.Files+1, f.Bytes+info.Size()
		}
		return nil
	})
	f.ID, f.Message = DataOnNode, fmt.Sprintf("This is no mount point, yet it holds "+amount+" on the node's own disk. "+
		"Either the driver's mount never reached the pod, and this is the only copy of what the pod wrote, or the driver writes plain files here on purpose.", f.Files, f.Bytes)
	i.add(target, f)
}
