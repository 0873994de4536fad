package tailor

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// choices turns a fuzzer's bytes into picks among values that mean something to
// a record, so that nearly every input gets past the JSON decoder.
type choices []byte

func pick[T any](c *choices, options ...T) T {
	if len(*c) == 0 {
		return options[0]
	}
	chosen := options[int((*c)[0])%len(options)]
	*c = (*c)[1:]
	return chosen
}

const stock = rules.StockRoot

func (c *choices) path() string {
	return pick(c, "/data", "", "/", "data", "/var", stock, stock+"/pods", "/data/pods", "/data"+stock, stock+":"+stock, "/data:/data")
}

func (c *choices) record() *record {
	r := &record{Version: pick(c, 1, 1, 1, 1, 1, 2, 0, 3), section: c.section("")}
	if r.Version == 2 {
		r.Later = []section{c.section(pick(c, rules.Known()...))}
	}
	r.Class = pick(c, nil, nil, nil, nil, &classRecord{Provisioner: "a", Driver: "b"})
	return r
}

func (c *choices) section(rule rules.Rule) section {
	r := section{Rule: rule, Root: c.path()}
	for range pick(c, 1, 0, 2, 3, 5) {
		r.Changes = append(r.Changes, change{
			Field:     pick(c, rules.VolumeMount, rules.HostPath, rules.HostPathType, rules.Args, rules.Env, rules.Image, rules.Tolerations, "unknown"),
			Container: pick(c, "a", "", "b"), Name: pick(c, c.path(), "a", "b"), Index: pick(c, 0, 0, 1, 9, -1),
			At: pick(c, nil, nil, []int{1}, []int{0, 1}, []int{1, 0}, []int{-1}), Added: pick(c, false, false, true),
			From: pick(c, "", "", c.path()), To: pick(c, "", "", c.path()),
		})
	}
	const role = "node-role.kubernetes.io/master"
	terms := []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: role, Operator: "Exists"}}}}
	r.Selector = pick(c, nil, map[string]string{role: ""}, map[string]string{"": ""})
	r.Terms, r.TailoredTerms = pick(c, nil, terms, []corev1.NodeSelectorTerm{{}}), pick(c, nil, terms, []corev1.NodeSelectorTerm{{}})
	r.Tolerations = pick(c, nil, []corev1.Toleration{{Key: role}}, []corev1.Toleration{{}, {}})
	return r
}

func (c *choices) workload(record string) *Object {
	pod := corev1.PodSpec{
		Volumes: []corev1.Volume{{Name: "a", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: c.path()}}}},
		Containers: []corev1.Container{{
			Name: "a", Args: []string{c.path(), c.path()}, Env: []corev1.EnvVar{{Name: "a", Value: c.path()}},
			VolumeMounts: []corev1.VolumeMount{{Name: "a", MountPath: c.path()}, {Name: "a", MountPath: c.path()}},
		}},
	}
	template := &corev1.PodTemplateSpec{Spec: pod}
	setRecord(&template.ObjectMeta, record)
	return &Object{Kind: "DaemonSet", Meta: template.ObjectMeta.DeepCopy(), Template: template}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte{})
	f.Add([]byte{0, 0, 0, 0, 0, 6})
	facts := &rules.Facts{Nodes: []rules.Node{{Name: "node", Root: rules.Root{Path: "/real", Certain: true}}}}
	f.Fuzz(func(t *testing.T, data []byte) {
		c := choices(data)
		text := c.record().String()
		if parsed, err := parseRecord(text); err == nil {
			require.Equal(t, text, parsed.String())
		}
		sent := c.workload(pick(&c, text, ""))
		decision, err := Decide(Request{Object: sent, Stored: pick(&c, nil, sent, c.workload(text)), Facts: facts})
		require.NoError(t, err)
		if decision.Outcome == Tailored {
			_, err = decision.Object.record()
			require.NoError(t, err, "we wrote a record that we cannot read")
		}
	})
}
