package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
)

const (
	// timeCap is the chart's webhook timeout.
	timeCap = 10 * time.Second
	// dataCap limits writable address space, of which Go reserves some 70 MiB more than it uses.
	dataCap = "--data=268435456"
)

// hostileReviews returns inputs past each limit, and the costliest known within them, by the answer that each must get.
func hostileReviews() map[string][]byte {
	review := func(edit func(*corev1.PodTemplateSpec)) []byte {
		ds := fixture.Driver()
		edit(&ds.Spec.Template)
		return fixture.Review(fixture.JSON(ds))
	}
	withPaths := func(count int) []byte {
		return review(func(t *corev1.PodTemplateSpec) {
			for i := range count {
				name, path := fmt.Sprint("v", i), fmt.Sprint(fixture.StockRoot, "/plugins/", i)
				plugin := &t.Spec.Containers[0]
				t.Spec.Volumes = append(t.Spec.Volumes, fixture.HostPath(name, path))
				plugin.VolumeMounts, plugin.Args = append(plugin.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path}), append(plugin.Args, path)
			}
		})
	}
	emptyContainers := func(count int) []byte {
		return bytes.Replace(fixture.Review(fixture.JSON(fixture.Driver())), []byte(`"containers":[`), []byte(`"containers":[`+strings.Repeat("{},", count)), 1)
	}
	// A record doubles the limits, and an update holds two objects.
	asUpdate := func(create []byte) []byte {
		const recorded = `"template":{"metadata":{"annotations":{"csi-tailor.io/record":"{\"version\":1,\"tolerations\":[{}]}"},`
		review := fixture.Decode[admissionv1.AdmissionReview](bytes.Replace(create, []byte(`"template":{"metadata":{`), []byte(recorded), 1))
		review.Request.Operation, review.Request.OldObject = admissionv1.Update, review.Request.Object
		return fixture.JSON(review)
	}
	return map[string][]byte{
		"the limit is 7 MiB":                  bytes.Repeat([]byte(" "), 8<<20),
		"JSON objects, and the limit is 5000": emptyContainers(2 << 20),
		"the kubelet, and the limit is 3000":  withPaths(1500),
		"and the limit is 65536":              withPaths(990),
		"the recorded decision is kept":       asUpdate(emptyContainers(9900)),
		"values, and the limit is 15000":      review(func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].Args = make([]string, 1<<20) }),
		"more warnings are in": review(func(t *corev1.PodTemplateSpec) {
			t.Spec.Containers[0].Args = []string{"sh", "-c", strings.Repeat(" ", 3<<20)}
			for i := range 2900 {
				t.Spec.Containers[0].Args[2] += fmt.Sprint(" ", fixture.StockRoot, "/", i)
			}
		}),
		"more than 128 terms": review(func(t *corev1.PodTemplateSpec) {
			var pools []corev1.NodeSelectorRequirement
			for i := range 2000 {
				pools = append(pools, corev1.NodeSelectorRequirement{Key: fmt.Sprint("pool-", i), Operator: corev1.NodeSelectorOpExists})
			}
			t.Spec.Affinity = fixture.Require(pools...)
		}),
	}
}

func (b *bench) limits(ctx context.Context) error {
	const atOnce = 8
	if err := (cli.Command{Path: "prlimit"}).Run(ctx, dataCap, fmt.Sprint("--pid=", b.replica.Process.Pid)).Err; err != nil {
		return err
	}
	// The replica is this program's own child, on loopback.
	client := &http.Client{Timeout: timeCap, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	rows := [][]string{{"the answer says", "ms until the last"}}
	for want, body := range hostileReviews() {
		started := time.Now()
		var group errgroup.Group
		for range atOnce {
			group.Go(func() error { return b.post(ctx, client, body, want) })
		}
		if err := group.Wait(); err != nil {
			return fmt.Errorf("%s: %w", want, err)
		}
		rows = append(rows, []string{"webhook: " + want, milliseconds(time.Since(started))})
	}

	bomb := "apiVersion: v1\nkind: ConfigMap\na0: &a0 [x, x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for want, input := range map[string]string{
		"limit of 16 MiB": bomb, "limit of 64 MiB": strings.Repeat("# A comment.\n", 8<<20),
		"exceeded max depth": strings.Repeat("[", 100_000), "lines and values": "[" + strings.Repeat("1,", 10<<20) + "1]",
	} {
		capped, cancel := context.WithTimeout(ctx, timeCap)
		run, err := b.measure(capped, []byte(input), "prlimit", dataCap, b.Tailor.Path, "rewrite", "--distro=k0s")
		if cancel(); err != nil {
			return err
		}
		if run.exitCode != 2 || !strings.Contains(run.stderr.String(), want) {
			return fmt.Errorf("no %q in: %.300s", want, &run.stderr)
		}
		rows = append(rows, []string{"rewrite: " + want, milliseconds(run.took)})
	}
	slices.SortFunc(rows[1:], slices.Compare)
	fmt.Print(terminal.Table(rows))
	target("MiB resident at the webhook's peak; the target is the chart's limit", usageOf(b.replica.Process).peak, 192)
	return nil
}

func (b *bench) post(ctx context.Context, client *http.Client, body []byte, want string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+b.replica.Address+"/mutate/enforce", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if !bytes.Contains(answer, []byte(want)) {
		err = errors.Join(err, fmt.Errorf("the answer is %.600s", answer))
	}
	return err
}
