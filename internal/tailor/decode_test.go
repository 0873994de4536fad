package tailor_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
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

func TestSizeCountsOnlyWhatTheAuthorWrote(t *testing.T) {
	ds := fixture.Driver()
	ds.Spec.Template.Spec.Containers[0].Args = []string{strings.Repeat("{,", 20_000)}
	ds.Annotations[corev1.LastAppliedConfigAnnotation] = strings.Repeat("kubelet", 20_000)
	fields := fixture.Decode[metav1.FieldsV1]([]byte("{" + strings.Repeat(`"f:a":{},`, 20_000) + `".":{}}`))
	ds.ManagedFields = []metav1.ManagedFieldsEntry{{FieldsV1: &fields}}
	_, err := tailor.Decode(ds.Kind, fixture.JSON(ds))
	require.NoError(t, err)

	for want, args := range map[string][]string{"values, and the limit is 15000": make([]string, 15_000), "kubelet, and the limit is 3000": {strings.Repeat("kubelet", 3000)}} {
		ds.Spec.Template.Spec.Containers[0].Args = args
		_, err = tailor.Decode(ds.Kind, fixture.JSON(ds))
		require.ErrorIs(t, err, tailor.ErrTooLarge)
		require.ErrorContains(t, err, want)
	}
}
