// Command csi-tailor fits CSI drivers to the cluster that they land on.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitProblems = 1
	exitError    = 2
)

// errProblems ends a command that has already reported what it found.
var errProblems = errors.New("problems found")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	err := newRootCommand(filepath.Base(os.Args[0])).ExecuteContext(ctx)
	switch {
	case errors.Is(err, errProblems):
		os.Exit(exitProblems)
	case err != nil:
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(os.Stderr, "error:", strings.TrimSuffix(line, "\n"))
		}
		os.Exit(exitError)
	}
}

func newRootCommand(program string) *cobra.Command {
	root := &cobra.Command{
		Use:           "csi-tailor",
		Short:         "Fit CSI drivers to the cluster that they land on",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if strings.HasPrefix(program, "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl csi-tailor"}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(newServeCommand(), newVersionCommand())
	return root
}
