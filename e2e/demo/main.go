// Command demo shows csi-tailor at work on a throwaway API server.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/aymanbagabas/go-udiff"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	fmt.Println("== Starting etcd, kube-apiserver and csi-tailor on loopback, with two MicroK8s-like Nodes")
	c, err := apiserver.Start(ctx, nil)
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, c.Stop())
		fmt.Println("\n== Cleaned up")
	}()
	if err := errors.Join(c.SetNodes(ctx, fixture.Cluster("microk8s")...), c.Install(ctx, c.Helm4).Err); err != nil {
		return err
	}
	if _, err := c.Serve(ctx, 1); err != nil {
		return err
	}

	example := fixture.Path("examples", "driver.yaml")
	var untailored string
	for _, mode := range []string{"disabled", "audit", "enforce"} {
		manifest := c.Kubectl.Run(ctx, "annotate", "--local", "-f", example, "-o", "yaml", "csi-tailor.io/mode="+mode)
		applied := c.Kubectl.With([]byte(manifest.Stdout)).Run(ctx, "apply", "--server-side", "-f", "-")
		stored := c.Kubectl.Run(ctx, "get", "-f", example, "-o", "yaml")
		// A class is converted only when it is created.
		if err := errors.Join(manifest.Err, applied.Err, stored.Err, c.Kubectl.Run(ctx, "delete", "-f", example).Err); err != nil {
			return err
		}
		text := withoutNoise(stored.Stdout)
		if mode == "disabled" {
			untailored = text
			continue
		}
		fmt.Printf("\n== Applying examples/driver.yaml with csi-tailor.io/mode: %s\n%s%s\n", mode, applied.Stderr, applied.Stdout)
		diff := udiff.Unified("as written", "as stored", untailored, text)
		if (diff == "") != (mode == "audit") {
			return fmt.Errorf("%s mode stored the wrong thing:\n%s", mode, diff)
		}
		if diff == "" {
			diff = "Stored exactly as written.\n"
		}
		fmt.Print(diff)
	}
	return nil
}

var (
	noise  = regexp.MustCompile(`(?m)^ *(creationTimestamp|resourceVersion|uid|csi-tailor.io/mode): .*\n`)
	record = regexp.MustCompile(`(csi-tailor.io/record: '.{24})[^']*`)
)

func withoutNoise(yaml string) string {
	return strings.TrimSpace(record.ReplaceAllString(noise.ReplaceAllString(yaml, ""), "$1 ...")) + "\n"
}
