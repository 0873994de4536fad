package cluster

import (
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/csi-tailor/csi-tailor/rules"
)

// These annotations can hold credentials: no part of them but a valid root may reach a message.
const (
	k3sArgsKey  = "k3s.io/node-args"
	rke2ArgsKey = "rke2.io/node-args"
)

func rootFromNodeArgs(annotation string) (string, error) {
	var args []string
	if json.Unmarshal([]byte(annotation), &args) != nil {
		return "", errors.New("is not a JSON list of strings")
	}
	return RootFromK3sArgs(args)
}

// RootFromK3sArgs returns the kubelet root that the arguments of k3s or RKE2 lead to.
func RootFromK3sArgs(args []string) (string, error) {
	var root, dataDir string
	var moved, rootless bool
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			continue
		}
		name, joined, isJoined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		value := func() string {
			if isJoined || i+1 == len(args) {
				return joined
			}
			return args[i+1]
		}
		switch name {
		case "rootless":
			rootless = value() != "false"
		case "data-dir", "d":
			dataDir = value()
		case "kubelet-arg":
			key, path, hasPath := strings.Cut(strings.TrimPrefix(value(), "--"), "=")
			switch strings.ReplaceAll(key, "_", "-") {
			case "root-dir+", "root-dir-":
				return "", errors.New("adds to root-dir instead of setting it")
			case "root-dir":
				// The annotation cuts a value that starts with -- in two as well.
				if !hasPath && i+2 < len(args) {
					path = args[i+2]
				}
				root, moved = path, true
			}
		}
	}
	switch {
	case moved:
	case !rootless:
		return rules.StockRoot, nil
	case dataDir == "":
		return "", errors.New("shows a rootless node, whose root is in its user's home")
	default:
		root = dataDir + "/agent/kubelet"
	}
	// The kubelet cleans its root too.
	if root = path.Clean(root); rules.ValidateRoot(root) != nil {
		return "", errors.New("gives a root that is not an absolute path of A-Za-z0-9._/-")
	}
	return root, nil
}

// reducedNodeArgs returns node-args that lead to the same root, or to none.
func reducedNodeArgs(annotation string) string {
	root, err := rootFromNodeArgs(annotation)
	if err != nil {
		return "REDACTED"
	}
	return `["--kubelet-arg","root-dir=` + root + `"]`
}
