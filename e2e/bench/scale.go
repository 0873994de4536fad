package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
)

const manyNodes = 5000

func (b *bench) scale(ctx context.Context) error {
	few, err := b.handlerTime(ctx, fewNodes)
	if err != nil {
		return err
	}
	if err := errors.Join(b.addNodes(ctx, manyNodes), b.restart(ctx)); err != nil {
		return err
	}
	many, err := b.handlerTime(ctx, manyNodes)
	if err != nil {
		return err
	}
	if seen, err := b.replica.Metric(ctx, "csi_tailor_nodes"); err != nil || seen != manyNodes {
		return errors.Join(err, fmt.Errorf("the replica knows %v nodes", seen))
	}
	if err := b.causeEvents(ctx); err != nil {
		return err
	}
	used := usageOf(b.replica.Process)
	fmt.Printf("handler time: %s ms at %d nodes, %s ms at %d, with %.1f MiB resident\n", milliseconds(few), fewNodes, milliseconds(many), manyNodes, used.resident)
	target("MiB resident at the peak, 5,000 nodes, start-up and events included", used.peak, 100)
	target("handler time at 5,000 nodes, over that at 10", many.Seconds()/few.Seconds(), 1.2)
	return nil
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

// causeEvents tailors more objects than the replica remembers events for, since a dry run causes none.
func (b *bench) causeEvents(ctx context.Context) error {
	const drivers = 600
	for i := range drivers {
		driver := bytes.Replace(b.driver, []byte(`"name":"share-node"`), fmt.Appendf(nil, `"name":"share-%d"`, i), 1)
		if _, err := send(ctx, b.Client.AppsV1().RESTClient().Post().SetHeader("Content-Type", "application/json"), tailorNamespace, driver, true); err != nil {
			return err
		}
	}
	return errors.Join(apiserver.Eventually(ctx, func() error {
		events, err := b.Client.CoreV1().Events(tailorNamespace).List(ctx, metav1.ListOptions{})
		if err == nil && len(events.Items) < drivers {
			err = fmt.Errorf("only %d events", len(events.Items))
		}
		return err
	}), b.Client.AppsV1().DaemonSets(tailorNamespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))
}
