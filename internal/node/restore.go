package node

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// VolData is the kubelet's note of which driver and volume a directory belongs to.
type VolData struct {
	AttachmentID  string `json:"attachmentID"`
	DriverName    string `json:"driverName"`
	NodeName      string `json:"nodeName"`
	SpecVolID     string `json:"specVolID"`
	VolumeHandle  string `json:"volumeHandle"`
	LifecycleMode string `json:"volumeLifecycleMode"`
}

// Restore writes a volume's missing vol_data.json. The file appears whole or
// not at all, and never in place of another or through a link.
func (h Host) Restore(_ context.Context, podUID string, data VolData) error {
	k, err := h.findKubelet()
	if err != nil {
		return err
	}
	if k.root == "" {
		return fmt.Errorf("the kubelet's root is unknown: %s", k.evidence)
	}
	for _, name := range []string{podUID, data.SpecVolID} {
		if !fs.ValidPath(name) || name == "." || strings.Contains(name, "/") {
			return fmt.Errorf("%q cannot be a directory's name", name)
		}
	}
	resolved, err := h.resolve(k.root)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(resolved)
	if err != nil {
		return err
	}
	defer root.Close()
	podDir := path.Join("pods", podUID)
	volumeDir, isBlock := path.Join(podDir, csiVolumes, data.SpecVolID), false
	if _, err := root.Lstat(path.Join(podDir, csiDevices, data.SpecVolID)); err == nil {
		volumeDir, isBlock = blockDataDir(data.SpecVolID), true
	}
	for dir := volumeDir; dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a link or a file, not a directory", path.Join(k.root, dir))
		} else if err != nil && (!isBlock || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	if isBlock {
		// Its directory may have gone with the file.
		if err := root.MkdirAll(volumeDir, 0o750); err != nil {
			return err
		}
	}

	// The kubelet removes the volume's directory the moment that the file is
	// there, and would fail on a draft beside it.
	draft := path.Join(podDir, ".csi-tailor-"+rand.Text())
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(draft) }() // The kubelet may have removed the pod's directory already.
	if err := errors.Join(json.NewEncoder(file).Encode(data), file.Sync(), file.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link fails if the name is taken.
	return root.Link(draft, path.Join(volumeDir, volDataName))
}
