package main

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

type result struct {
	stdout, stderr string
	exitCode       int
}

// execute runs the program with no cluster configured.
func execute(t *testing.T, stdin []byte, args ...string) result {
	t.Setenv("KUBECONFIG", t.TempDir()+"/none")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	var stdout, stderr bytes.Buffer
	root := newRootCommand("csi-tailor")
	root.SetIn(bytes.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	root.SetArgs(args)
	code := run(t.Context(), root)
	return result{stdout.String(), stderr.String(), code}
}

func TestWrongUseNamesTheCause(t *testing.T) {
	for want, args := range map[string][]string{
		`unknown distro "microk8"; the nearest is "microk8s"`: {"rewrite", "--distro=microk8"},
		`"var/lib" is not an absolute path`:                   {"doctor", "--kubelet-root=var/lib"},
		`--rules: "root" is not one of the rules`:             {"rewrite", "--distro=k0s", "--rules=root"},
		"use one of yaml, json, diff, jsonpatch":              {"rewrite", "-o", "xml"},
		"name files with -f":                                  {"rewrite", "driver.yaml"},
		"missing.yaml: no such file":                          {"rewrite", "--distro=k0s", "-f", "missing.yaml"},
		"pass --distro, --kubelet-root or --nodes":            {"rewrite"},
		"no cluster is configured":                            {"doctor"},
		"--concurrency: 0 is under 1":                         {"probe", "--concurrency=0"},
		"[pod pod-uid] is required":                           {"node", "repair"},
		`unknown command "inspct"`:                            {"node", "inspct"},
		"Did you mean this?":                                  {"docter"},
	} {
		got := execute(t, nil, args...)
		assert.Contains(t, got.stderr, want)
		assert.Equal(t, result{"", got.stderr, exitError}, got)
	}
}

func TestReferenceCommands(t *testing.T) {
	assert.Regexp(t, `(?m)^k0s +/var/lib/k0s/kubelet +kubelet version \+k0s`, execute(t, nil, "distros").stdout)
	assert.Contains(t, execute(t, nil, "rules").stdout, "Becomes pd.csi.storage.gke.io")
	assert.Contains(t, execute(t, nil, "completion", "bash").stdout, "__start_csi-tailor")
	assert.Contains(t, execute(t, nil, "__complete", "rewrite", "--distro", "").stdout, "microk8s\n")
}
