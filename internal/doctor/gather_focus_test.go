package doctor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// recordingSource notes the resources that were listed whole.
type recordingSource struct {
	Source
	listedWhole []string
}

func (s *recordingSource) list(ctx context.Context, q query, visit func(object)) error {
	if q.labels+q.fields == "" {
		s.listedWhole = append(s.listedWhole, q.resource)
	}
	return s.Source.list(ctx, q, visit)
}

func TestOnePodListsAttachmentsOnlyWhereItsVolumeIsNotAttached(t *testing.T) {
	const attachments = `
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-c319c250bb180faba8bd165b314a1a12a7ecc2aeb8138532ec7f0cab07a6db88}
spec: {nodeName: b, source: {persistentVolumeName: pvc-1}}
status: {attached: %t}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-other}
spec: {nodeName: a, source: {persistentVolumeName: pvc-1}}
status: {attached: true}
`
	for attached, link := range map[bool]string{true: "attached to b", false: "not attached to b, attached to a"} {
		files, err := FromFiles([]string{"-"}, bytes.NewReader(patchedCluster(t, fmt.Appendf(nil, attachments, attached))))
		require.NoError(t, err)
		source := &recordingSource{Source: files}
		report, err := Examine(t.Context(), source, Options{Focus: Ref{"Pod", "shop", "db"}, Program: []string{"csi-tailor"}, Progress: io.Discard})
		require.NoError(t, err)

		assert.Contains(t, report.Chains[0].Links, Link{Link: attachmentLink, State: link})
		large := []string{"pods", "persistentvolumes", "persistentvolumeclaims", "events"}
		if attached {
			large = append(large, "nodes", "csinodes", "volumeattachments")
		}
		for _, resource := range large {
			assert.NotContains(t, source.listedWhole, resource)
		}
	}
}
