package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
)

const manyNodes, manyPods = 5000, 20_000

func (b *bench) scale(ctx context.Context) error {
	few, err := b.handlerTime(ctx, fewNodes)
	if err != nil {
		return err
	}
	if err := errors.Join(b.addNodes(ctx, fewNodes, manyNodes), b.restart(ctx)); err != nil {
		return err
	}
	many, err := b.handlerTime(ctx, manyNodes)
	if err != nil {
		return err
	}
	if seen, err := b.replica.Metric(ctx, "csi_tailor_nodes"); err != nil || seen != manyNodes {
		return errors.Join(err, fmt.Errorf("the replica knows %v nodes", seen))
	}
	used := usageOf(b.replica.Process)
	fmt.Printf("handler time: %s ms at %d nodes, %s ms at %d, with %.1f MiB resident\n", milliseconds(few), fewNodes, milliseconds(many), manyNodes, used.resident)
	target("MiB resident at the peak, 5,000 nodes, start-up included", used.peak, 100)
	target("handler time at 5,000 nodes, over that at 10", many.Seconds()/few.Seconds(), 1.2)
	return b.doctor(ctx)
}

// handlerTime returns the mean by the replica's own metric. Heartbeats come at
// the same rate in either cluster, so that they take the same share of the machine.
func (b *bench) handlerTime(ctx context.Context, nodes int) (time.Duration, error) {
	// A kubelet reports its status every five minutes.
	const interval = 5 * time.Minute / manyNodes
	beating, stop := context.WithCancel(ctx)
	var heartbeats errgroup.Group
	heartbeats.Go(func() error {
		for i := 0; beating.Err() == nil; i++ {
			patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Ready","lastHeartbeatTime":%q}]}}`, time.Now().Add(time.Duration(i)*time.Second).Format(time.RFC3339))
			next := time.After(interval)
			if err := b.Client.CoreV1().RESTClient().Patch(types.StrategicMergePatchType).Resource("nodes").Name(nodeName(i % nodes)).SubResource("status").Body(patch).Do(ctx).Error(); err != nil {
				return err
			}
			<-next
		}
		return nil
	})
	_, errWarmUp := b.hammer(ctx, 1, 10*time.Second)
	before, errBefore := b.replica.Metrics(ctx)
	_, errMeasured := b.hammer(ctx, 1, 30*time.Second)
	after, errAfter := b.replica.Metrics(ctx)
	stop()
	grown := func(suffix string) float64 {
		const name = "csi_tailor_request_duration_seconds_"
		return after.Sum(name+suffix) - before.Sum(name+suffix)
	}
	return time.Duration(grown("sum") / grown("count") * float64(time.Second)), errors.Join(errWarmUp, errBefore, errMeasured, errAfter, heartbeats.Wait())
}

func (b *bench) doctor(ctx context.Context) error {
	podLists := func() (float64, error) {
		page, err := b.Client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
		return apiserver.Metrics(page).Sum("apiserver_request_total", `resource="pods"`, `verb="LIST"`), err
	}
	if err := b.addPods(ctx); err != nil {
		return err
	}
	before, errBefore := podLists()
	run, err := b.measure(ctx, nil, b.Tailor.Path, "doctor")
	after, errAfter := podLists()
	if err := errors.Join(errBefore, err, errAfter); err != nil {
		return err
	}
	// The driver is untailored, so every other pod is at risk.
	if !strings.Contains(run.stdout.String(), fmt.Sprintf("and %d more", manyPods-manyNodes-20)) {
		return fmt.Errorf("doctor missed pods:\n%s%s", &run.stdout, &run.stderr)
	}
	fmt.Printf("doctor: %s, %.0f pages of pods, %d lines of progress\n", run.took.Round(time.Second/10), after-before, strings.Count(run.stderr.String(), "\n"))
	target("MiB resident at doctor's peak, 5,000 nodes and 20,000 pods", run.peak, 200)
	return nil
}
