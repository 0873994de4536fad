// Package reference prints the tables of distros and rules, for the terminal and for the docs.
package reference

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

func distroRows() [][]string {
	rows := [][]string{{"Distro", "Kubelet root", "Recognised by", "Note"}}
	for _, d := range cluster.Distros() {
		rows = append(rows, []string{d.Name, d.Root, cmp.Or(strings.Join(d.Signals(), ", or "), "only --distro"), d.Note})
	}
	return rows
}

// Distros returns the distros as a text table.
func Distros() string {
	rows := distroRows()
	for i := range rows[0] {
		rows[0][i] = strings.ToUpper(rows[0][i])
	}
	return terminal.Table(rows)
}

// Rules returns the rules and their tables as text.
func Rules() string {
	var sections []string
	for _, rule := range rules.Known() {
		summary, cases := rule.Describe()
		section := fmt.Sprintf("%s: %s\n", rule, summary)
		for _, c := range cases {
			section += fmt.Sprintf("  %s\n      %s\n", c.Subject, c.Treatment)
		}
		sections = append(sections, section)
	}
	return strings.Join(sections, "\n")
}

// Markdown returns docs/reference.md.
func Markdown() string {
	page := "# Distros, drivers and provisioners\n\n" +
		"`make generate` writes this page from the tables that `csi-tailor distros` and `csi-tailor rules` print.\n" +
		"Every row comes from reading source code, manuals and reports; none was tried on the distro or driver itself.\n\n" +
		"## Distros\n\n" + markdownTable(distroRows())
	for _, rule := range rules.Known() {
		summary, cases := rule.Describe()
		page += fmt.Sprintf("\n## %s\n\n%s\n", rule, summary)
		rows := [][]string{{"Subject", "Treatment"}}
		for _, c := range cases {
			rows = append(rows, []string{c.Subject, c.Treatment})
		}
		if len(cases) > 0 {
			page += "\n" + markdownTable(rows)
		}
	}
	return page
}

func markdownTable(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&out, "| %s |\n", strings.ReplaceAll(strings.Join(row, " | "), "*", `\*`))
		if i == 0 {
			fmt.Fprintf(&out, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	return out.String()
}
