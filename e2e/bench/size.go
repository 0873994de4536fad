package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/manifest"
	"github.com/csi-tailor/csi-tailor/internal/rewrite"
	"github.com/csi-tailor/csi-tailor/rules"
	"github.com/csi-tailor/csi-tailor/webhook"
)

// size runs in this process, where start-up and the network cannot hide how the work grows.
func (b *bench) size(ctx context.Context) error {
	log.SetLogger(logr.FromSlogHandler(slog.DiscardHandler))
	facts := fixture.Facts("microk8s")
	handler := webhook.Handlers(webhook.Options{Facts: func() *rules.Facts { return facts }})["/mutate/enforce"]
	review := func(body []byte) error {
		request, recorder := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", bytes.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		if handler.ServeHTTP(recorder, request); !strings.Contains(recorder.Body.String(), "kubelet-root changed") {
			return fmt.Errorf("not tailored: %.300s", recorder.Body)
		}
		return nil
	}
	rewriteText := func(text []byte) error {
		file, err := manifest.Parse("input", text)
		if err != nil {
			return err
		}
		result, err := rewrite.Run([]*manifest.File{file}, rewrite.Options{Facts: facts})
		if err != nil {
			return err
		}
		if out, err := result.Render("yaml", false); err != nil || bytes.Contains(out, []byte(" "+fixture.StockRoot)) {
			return errors.Join(err, errors.New("not rewritten"))
		}
		return nil
	}
	usual, errUsual := yaml.JSONToYAML(b.driver)
	large, errLarge := yaml.JSONToYAML(b.largeDriver(10))
	return errors.Join(errUsual, errLarge,
		compare("a review, 10 times the containers and volumes", review, fixture.Review(b.driver), fixture.Review(b.largeDriver(10))),
		compare("rewrite, 10 times the containers and volumes", rewriteText, usual, large),
		compare("rewrite, 10 times the documents", rewriteText, usual, bytes.Repeat(append([]byte("---\n"), usual...), 10)))
}

// largeDriver has several drivers' containers and volumes in one pod.
func (b *bench) largeDriver(copies int) []byte {
	ds := fixture.Decode[appsv1.DaemonSet](b.driver)
	pod := &ds.Spec.Template.Spec
	for n := 1; n < copies; n++ {
		renamed := strings.NewReplacer("-directory", fmt.Sprint("-directory-", n), "share.example", fmt.Sprint("share", n, ".example")).Replace(string(b.driver))
		other := fixture.Decode[appsv1.DaemonSet]([]byte(renamed)).Spec.Template.Spec
		for i := range other.Containers {
			other.Containers[i].Name += fmt.Sprint("-", n)
		}
		pod.Containers, pod.Volumes = append(pod.Containers, other.Containers...), append(pod.Volumes, other.Volumes...)
	}
	return fixture.JSON(ds)
}

func compare(name string, work func([]byte) error, usual, large []byte) error {
	const repeats = 200
	var times [2][]time.Duration
	var allocated [2]float64
	for range repeats {
		for i, input := range [][]byte{usual, large} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			started := time.Now()
			if err := work(input); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			times[i] = append(times[i], time.Since(started))
			runtime.ReadMemStats(&after)
			allocated[i] += float64(after.TotalAlloc - before.TotalAlloc)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[repeats/2].Seconds() }
	target(name+": time", median(1)/median(0), 12)
	target(name+": memory allocated", allocated[1]/allocated[0], 12)
	return nil
}
