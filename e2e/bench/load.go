package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

func (b *bench) load(ctx context.Context) error {
	const clients, patience = 200, 6 * time.Minute
	// The first requests page code in, which stays.
	if _, err := b.hammer(ctx, 1, 5*time.Second); err != nil {
		return err
	}
	before := usageOf(b.replica.Process).resident
	requests, err := b.hammer(ctx, clients, time.Minute)
	if err != nil {
		return err
	}
	ended := time.Now()
	for usageOf(b.replica.Process).resident > before*1.1 && time.Since(ended) < patience && ctx.Err() == nil {
		time.Sleep(time.Second)
	}
	after := usageOf(b.replica.Process)
	fmt.Printf("%d clients for a minute: %d requests, no error. MiB resident: %.1f before, %.1f at the peak, %.1f after %s\n",
		clients, requests, before, after.peak, after.resident, time.Since(ended).Round(time.Second))
	target("memory after the load, over that before", after.resident/before, 1.1)
	return nil
}

func (b *bench) hammer(ctx context.Context, clients int, duration time.Duration) (int64, error) {
	var requests atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	end := time.Now().Add(duration)
	for range clients {
		group.Go(func() error {
			for ; time.Now().Before(end); requests.Add(1) {
				if _, err := b.create(ctx, tailorNamespace, b.driver, true); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return requests.Load(), err
}
