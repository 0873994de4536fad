//go:build kubelet

package kubelet_test

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
)

// diagnosed waits until doctor finds these problems, in this order, and no other in the whole cluster.
func (s *story) diagnosed(ids ...string) (d cli.Diagnosis) {
	s.Helper()
	s.eventually(func() (err error) {
		if d, err = cluster.Doctor(s.Context()); err == nil && (!slices.Equal(ids, slices.Compact(d.Problems())) || d.ExitCode != min(len(ids), 1)) {
			err = fmt.Errorf("want %v, but doctor exits %d with %+v", ids, d.ExitCode, d.Findings)
		}
		return err
	})
	return d
}

func (s *story) isHealthy() {
	s.Helper()
	s.diagnosed()
}

func (s *story) paste(line string) string {
	s.Helper()
	result := cluster.Paste(s.Context(), line)
	require.NoError(s, result.Err)
	return result.Stdout
}
