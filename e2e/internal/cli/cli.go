// Package cli runs the real command-line tools for tests, the demo and the benchmark.
package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

// Result is what a command did.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
	// Err names the command and holds its output, if it failed.
	Err error
}

// Command is a program with its environment and input.
type Command struct {
	Path  string
	Env   []string
	Dir   string
	Stdin []byte
}

// With returns the command with some standard input.
func (c Command) With(stdin []byte) Command {
	c.Stdin = stdin
	return c
}

// Run waits for the command to end.
func (c Command) Run(ctx context.Context, args ...string) Result {
	cmd := exec.CommandContext(ctx, c.Path, args...)
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Dir = append(os.Environ(), c.Env...), c.Dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.Stdin), &stdout, &stderr
	// As Ctrl-C would, so that the command can clean up.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	err := cmd.Run()
	result := Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
	if err != nil {
		result.Err = fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(c.Path), strings.Join(args, " "), err, &stdout, &stderr)
	}
	return result
}

var toolDirs sync.Map

// ToolDir installs one of hack/tool.sh's pinned tools if need be, and returns its folder.
func ToolDir(ctx context.Context, name string) (string, error) {
	if dir, known := toolDirs.Load(name); known {
		return fmt.Sprint(dir), nil
	}
	result := Command{Path: fixture.Path("hack", "tool.sh")}.Run(ctx, name)
	if result.Err != nil {
		return "", result.Err
	}
	dir := strings.TrimSpace(result.Stdout)
	toolDirs.Store(name, dir)
	return dir, nil
}

// Tools are kubectl, both Helms and csi-tailor, set up for one cluster.
type Tools struct {
	Kubectl, Helm3, Helm4, Tailor Command
}

// NewTools builds csi-tailor, and keeps the tools' caches in dir, away from the user's own.
func NewTools(ctx context.Context, dir, kubectlDir, kubeconfig string) (Tools, error) {
	helm3, err3 := ToolDir(ctx, "helm3")
	helm4, err4 := ToolDir(ctx, "helm4")
	binary := filepath.Join(dir, "csi-tailor")
	built := Command{Path: "go", Dir: fixture.Path()}.Run(ctx, append(append([]string{"build"}, buildFlags...), "-o", binary, "./cmd/csi-tailor")...)
	env := []string{
		"KUBECONFIG=" + kubeconfig, "KUBECACHEDIR=" + filepath.Join(dir, "kube"), "KUBERC=off",
		"HELM_CACHE_HOME=" + filepath.Join(dir, "helm"), "HELM_CONFIG_HOME=" + filepath.Join(dir, "helm"), "HELM_DATA_HOME=" + filepath.Join(dir, "helm"),
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
	return Tools{
		Kubectl: Command{Path: filepath.Join(kubectlDir, "kubectl"), Env: env},
		Helm3:   Command{Path: filepath.Join(helm3, "helm"), Env: env},
		Helm4:   Command{Path: filepath.Join(helm4, "helm"), Env: env},
		Tailor:  Command{Path: binary, Env: env},
	}, errors.Join(err3, err4, built.Err)
}

// buildFlags has -race where the caller has.
var buildFlags []string

// WriteChart writes a chart whose one template is a manifest, taken literally.
func WriteChart(dir string, manifest []byte) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "templates"), 0o750),
		os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("apiVersion: v2\nname: driver\nversion: 1.0.0\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "templates", "manifest.yaml"), manifest, 0o600),
	)
}
