package rules

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// MaxSocketPath is the longest path, in bytes, of a Unix socket on Linux.
const MaxSocketPath = 107

const (
	registryDir      = "plugins_registry"
	registrationFlag = "kubelet-registration-path"
)

// Registration is how a pod announces a CSI driver to the kubelet.
type Registration struct {
	// Container is the registrar.
	Container string
	// Endpoint is the host path of the driver's socket. It holds $(NAME) where
	// the manifest does not spell a variable out.
	Endpoint string
	// Driver is the driver's name as estimated from Endpoint.
	Driver string
	// Socket is the host path of the registration socket, by that estimate, or
	// empty where no hostPath volume holds it.
	Socket string

	field Field
	mount corev1.VolumeMount
}

// Registrations returns the drivers that a pod registers.
func Registrations(pod *corev1.PodSpec) []Registration {
	var found []Registration
	var hostPaths map[string]string
	for c := range Containers(pod) {
		endpoint, registers := flagValue(c, registrationFlag)
		if !registers {
			continue
		}
		r := Registration{Container: c.Name, Endpoint: strings.TrimPrefix(strings.TrimPrefix(endpoint, "unix://"), "unix:")}
		r.field = fieldHolding(c, registrationFlag)
		// Windows has backslashes, which some manifests double.
		slashed := path.Clean(strings.ReplaceAll(r.Endpoint, `\`, "/"))
		if r.Driver = pluginDirName(slashed); r.Driver == "" {
			r.Driver = path.Base(path.Dir(slashed))
		}
		dir, given := flagValue(c, "plugin-registration-path")
		if !given {
			dir = "/registration"
		}
		if hostPaths == nil {
			hostPaths = hostPathsOf(pod)
		}
		for _, mount := range c.VolumeMounts {
			rest, holds := below(path.Clean(dir), path.Clean(mount.MountPath))
			if host, isHostPath := source(mount, hostPaths); holds && isHostPath && len(mount.MountPath) > len(r.mount.MountPath) {
				r.mount, r.Socket = mount, host+rest+"/"+r.Driver+"-reg.sock"
			}
		}
		found = append(found, r)
	}
	return found
}

// pluginDirName returns the name of a driver's own directory in a path, which
// by convention is the driver's name.
func pluginDirName(p string) string {
	parts := strings.Split(path.Clean(p), "/")
	for i, part := range parts[:len(parts)-1] {
		if part == "plugins" || part == "csi-plugins" || part == registryDir {
			return strings.TrimSuffix(strings.TrimSuffix(parts[i+1], ".sock"), "-reg")
		}
	}
	return ""
}

// shortenRegistrations never refuses, because the driver's name is an estimate.
func (m *move) shortenRegistrations() {
	for _, r := range Registrations(m.pod) {
		if len(r.Socket) <= MaxSocketPath || slices.Contains(m.shortened, r.mount.Name) {
			continue
		}
		length := len(r.Socket) - m.shorten(r)
		if length > MaxSocketPath {
			m.warn(Field{Kind: HostPath, Name: r.mount.Name}, SocketTooLong, fmt.Sprintf(
				"if the driver is called %s, its registration socket has %d bytes, and Linux allows %d; use a shorter name or kubelet root",
				quote(r.Driver), length, MaxSocketPath))
		}
	}
}

// shorten replaces a registrar's own directory and returns the bytes saved.
// plugins_registry itself would be shorter still, but on a node that has run
// the long layout, the old directory may have the very name of the socket.
func (m *move) shorten(r Registration) int {
	i := slices.IndexFunc(m.pod.Volumes, func(v corev1.Volume) bool { return v.Name == r.mount.Name && v.HostPath != nil })
	volume := m.pod.Volumes[i].HostPath
	long := path.Clean(volume.Path)
	name, inRegistry := below(long, m.root+"/"+registryDir)
	digest := sha256.Sum256([]byte(name))
	short := fmt.Sprintf("%s/%s/%x", m.root, registryDir, digest[:4])
	if !inRegistry || len(short) >= len(long) || r.mount.SubPath != "" || m.usedElsewhere(r.mount.Name, long) {
		return 0
	}

	field := Field{Kind: HostPath, Name: r.mount.Name}
	m.plan.Edits = slices.DeleteFunc(m.plan.Edits, func(e Edit) bool { return e.Field == field })
	volume.Path, volume.Type = m.before.Volumes[i].HostPath.Path, new(ptr.Deref(volume.Type, corev1.HostPathUnset))
	m.replace(field, &volume.Path, short, fmt.Sprintf("the registration socket would have %d bytes under %s, and Linux allows %d", len(r.Socket), m.root, MaxSocketPath))
	m.replace(Field{Kind: HostPathType, Name: r.mount.Name}, (*string)(volume.Type), string(corev1.HostPathDirectoryOrCreate), "the short registration directory must be created")
	m.shortened = append(m.shortened, r.mount.Name)
	return len(long) - len(short)
}

// usedElsewhere reports whether anything but one volume names a directory.
func (m *move) usedElsewhere(volume, dir string) bool {
	for field, value := range Strings(m.pod) {
		if field != (Field{Kind: HostPath, Name: volume}) && strings.Contains(*value, dir) {
			return true
		}
	}
	return slices.ContainsFunc(Registrations(m.pod), func(r Registration) bool { return within(r.Endpoint, dir) })
}

// checkSockets refuses the sockets whose length is known exactly.
func (m *move) checkSockets() *refusal {
	for _, r := range Registrations(m.pod) {
		switch endpoint := path.Clean(r.Endpoint); {
		case followsRoot(endpoint) && !within(endpoint, m.root):
			return unsafe(r.field, "a script holds the registration path, which must move too; pass it as an argument or a variable")
		case len(r.Endpoint) > MaxSocketPath && !strings.Contains(endpoint, "$"):
			return m.socketTooLong(r.field, r.Endpoint)
		case strings.HasPrefix(endpoint, "$") && len(m.plan.Edits) > 0:
			m.warn(r.field, Advice, "the registration path comes from outside the manifest; make sure that it is under "+m.root)
		}
	}
	for c := range Containers(m.pod) {
		vars := variablesOf(c)
		for _, t := range textsOf(c) {
			if socket := m.longSocket(vars.expand(*t.value)); socket != "" {
				return m.socketTooLong(t.field, socket)
			}
		}
	}
	return nil
}

func (m *move) socketTooLong(field Field, socket string) *refusal {
	return &refusal{field, SocketTooLong, fmt.Sprintf("the socket %s would have %d bytes under %s, and Linux allows %d; shorten it in the manifest",
		quote(path.Base(socket)), len(socket), m.root, MaxSocketPath)}
}

func fieldHolding(c *corev1.Container, word string) Field {
	texts := textsOf(c)
	return texts[max(0, slices.IndexFunc(texts, func(t text) bool { return strings.Contains(*t.value, word) }))].field
}

// longSocket returns a socket under the root that s names, if it is too long.
func (m *move) longSocket(s string) string {
	if len(s) <= MaxSocketPath || !strings.Contains(s, m.root) {
		return ""
	}
	var previous string
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r <= '~' && !isPathByte(byte(r)) }) {
		isSocket := strings.HasSuffix(word, "sock") || strings.HasSuffix(word, ".socket") ||
			previous == "unix" || strings.HasSuffix(previous, "-csi-address")
		socket := "/" + strings.TrimLeft(word, "/")
		if isSocket && len(socket) > MaxSocketPath && strings.Contains(socket, m.root+"/") {
			return socket
		}
		previous = word
	}
	return ""
}
