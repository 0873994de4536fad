package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// files measures the commands that read a saved list of Nodes, at a tenth of the largest size and at that size.
func (b *bench) files(ctx context.Context) error {
	var doctorOnFew *finished
	for _, c := range []struct {
		format string
		nodes  int
	}{{"yaml", manyNodes / 10}, {"yaml", manyNodes}, {"json", manyNodes}} {
		list, err := savedNodes(c.format, c.nodes)
		file, size := filepath.Join(b.Dir, "nodes."+c.format), float64(len(list))/mebibyte
		if err := errors.Join(err, os.WriteFile(file, list, 0o600)); err != nil {
			return err
		}
		doctor, errDoctor := b.measure(ctx, nil, b.Tailor.Path, "doctor", "-f", file)
		rewrite, errRewrite := b.measure(ctx, b.manifest, b.Tailor.Path, "rewrite", "--nodes", file)
		if err := errors.Join(errDoctor, errRewrite); err != nil {
			return err
		}
		if !strings.HasPrefix(doctor.stdout.String(), fmt.Sprint(c.nodes, " nodes")) || !strings.Contains(rewrite.stdout.String(), "/var/snap/microk8s") {
			return fmt.Errorf("a wrong answer: %s%s", &doctor.stderr, &rewrite.stderr)
		}
		fmt.Printf("%d Nodes, %.1f MiB of %s: doctor -f %.1fs, %.0f MiB; rewrite --nodes %.1fs, %.0f MiB\n", c.nodes, size, c.format, doctor.took.Seconds(), doctor.peak, rewrite.took.Seconds(), rewrite.peak)
		if c.nodes < manyNodes {
			doctorOnFew = doctor
			continue
		}
		target("the higher peak, over the file's size", max(doctor.peak, rewrite.peak)/size, 5)
		if c.format == "yaml" {
			target("doctor -f on ten times the Nodes: time", doctor.took.Seconds()/doctorOnFew.took.Seconds(), 12)
			target("doctor -f on ten times the Nodes: peak memory", doctor.peak/doctorOnFew.peak, 12)
		}
	}
	return nil
}

// savedNodes is what kubectl get nodes prints.
func savedNodes(format string, count int) ([]byte, error) {
	list := corev1.NodeList{}
	list.APIVersion, list.Kind = "v1", "List"
	for i := range count {
		node := realisticNode(i)
		node.APIVersion, node.Kind = "v1", "Node"
		list.Items = append(list.Items, *node)
	}
	if format == "json" {
		return json.MarshalIndent(list, "", "    ")
	}
	return yaml.Marshal(list)
}
