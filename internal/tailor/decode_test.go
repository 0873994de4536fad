package tailor_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/randfill"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
)

func TestDecodeAgreesWithKubernetes(t *testing.T) {
	inputs := [][]byte{
		[]byte(`{"metadata":{"Name":"wrong case","name":"a","name":"b","labels":null,"annotations":{"k":null},"creationTimestamp":null},"spec":{"template":{"spec":{"containers":[null]}}}}`),
		[]byte("{\"metadata\":{\"name\":\"\xff\"}}"),
	}
	for seed := range int64(50) {
		var ds appsv1.DaemonSet
		randfill.NewWithSeed(seed).NumElements(0, 2).Funcs(
			func(q *resource.Quantity, c randfill.Continue) {
				*q = *resource.NewQuantity(c.Int63(), resource.DecimalSI)
			},
			func(f *metav1.FieldsV1, _ randfill.Continue) {
				*f = fixture.Decode[metav1.FieldsV1]([]byte(`{"f:spec":{}}`))
			},
		).Fill(&ds)
		inputs = append(inputs, fixture.JSON(ds))
	}
	for _, input := range inputs {
		var want appsv1.DaemonSet
		require.NoError(t, json.Unmarshal(input, &want))
		got, err := tailor.Decode("DaemonSet", input)
		require.NoError(t, err)
		require.Equal(t, &tailor.Object{Kind: "DaemonSet", Meta: &want.ObjectMeta, Template: &want.Spec.Template}, got)
	}
}
