package apiserver_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

// The API server evaluates the chart's conditions on each row of testdata/conditions.yaml.
func TestConditions(t *testing.T) {
	data, err := os.ReadFile(filepath.Join("testdata", "conditions.yaml"))
	require.NoError(t, err)
	var rows []struct {
		Name, Namespace, Stored, As, Calls string
		Patch                              json.RawMessage
	}
	require.NoError(t, yaml.UnmarshalStrict(data, &rows))
	calls := callCounter(t, serve(t, "microk8s"))
	kubectl(t, "create", "clusterrolebinding", uniqueName(), "--clusterrole=cluster-admin", "--user=system:kube-controller-manager",
		"--serviceaccount=kube-system:generic-garbage-collector")
	for _, row := range rows {
		r, stored := newRelease(t, clientSide), driverIn("")
		switch row.Stored {
		case "tailored", "deleting":
			stored = fixture.Driver()
			stored.Finalizers = []string{"example.test/held"}
		case "program":
			stored = program("pods")
		}
		r.apply(t, stored)
		if row.Stored == "deleting" {
			r.kubectl(t, "delete", "daemonset/driver", "--wait=false")
		}
		if row.Namespace != "" {
			kubectl(t, "label", "namespace", r.ns, modeKey+"="+row.Namespace)
			// The API server learns of the label by a watch.
			eventually(t, func() error {
				if dryRun(t, r.ns, driverIn("")); !strings.Contains(calls(), "namespace-") {
					return errors.New("the label is not in force")
				}
				return nil
			})
		}
		calls()
		r.kubectl(t, "patch", "daemonset/driver", "--dry-run=server", "--as="+row.As, "-p", string(row.Patch))
		assert.Equal(t, row.Calls, calls(), row.Name)
	}
}
