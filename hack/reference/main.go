// Command reference prints docs/reference.md.
package main

import (
	"fmt"

	"github.com/csi-tailor/csi-tailor/internal/reference"
)

func main() { fmt.Print(reference.Markdown()) }
