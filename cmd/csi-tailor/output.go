package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/csi-tailor/csi-tailor/internal/terminal"
)

func newPrintCommand(name, short string, text func() string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), text())
			return err
		},
	}
}

// report is a command's result.
type report interface {
	Text(terminal.Painter) string
	HasProblems() bool
}

// printReport prints text or JSON, and gives the command its exit code.
func printReport(cmd *cobra.Command, format string, r report) error {
	var text []byte
	var err error
	if format == "json" {
		text, err = terminal.JSON(r)
	} else {
		text = []byte(r.Text(terminal.PainterFor(cmd.OutOrStdout())))
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	if err == nil && r.HasProblems() {
		return errProblems
	}
	return err
}
