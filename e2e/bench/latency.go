package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/csi-tailor/csi-tailor/internal/terminal"
)

const warmUpRounds, rounds = 200, 2000

type contender struct {
	name, namespace string
	driver          []byte
	rewrites        bool
	// process is nil for what happens inside the API server.
	process *os.Process

	latencies []time.Duration
	cpu       time.Duration
}

func (c *contender) percentile(p int) time.Duration {
	slices.Sort(c.latencies)
	return c.latencies[len(c.latencies)*p/100]
}

func (b *bench) latency(ctx context.Context, policyFile string) error {
	idle := usageOf(b.replica.Process).resident
	floorProcess, err := b.startFloor(ctx, floorNamespace)
	if err != nil {
		return err
	}
	defer func() { _, _ = floorProcess.Process.Kill(), floorProcess.Wait() }()
	gatedProcess, err := b.startFloor(ctx, gatedNamespace)
	if err != nil {
		return err
	}
	defer func() { _, _ = gatedProcess.Process.Kill(), gatedProcess.Wait() }()
	if err := errors.Join(b.Kubectl.Run(ctx, "create", "-f", policyFile).Err, b.await(ctx, floorNamespace), b.await(ctx, gatedNamespace), b.await(ctx, policyNamespace)); err != nil {
		return err
	}

	plain := &contender{name: "no mutation", namespace: plainNamespace, driver: b.driver}
	floor := &contender{name: "fixed-patch webhook", namespace: floorNamespace, driver: b.driver, rewrites: true, process: floorProcess.Process}
	gated := &contender{name: "the same, behind the chart's entries", namespace: gatedNamespace, driver: b.driver, rewrites: true, process: gatedProcess.Process}
	policy := &contender{name: "MutatingAdmissionPolicy", namespace: policyNamespace, driver: b.driver, rewrites: true}
	ours := &contender{name: "csi-tailor", namespace: tailorNamespace, driver: b.driver, rewrites: true, process: b.replica.Process}
	bystander := &contender{name: "csi-tailor, not opted in", namespace: tailorNamespace, driver: bytes.Replace(b.driver, []byte("csi-tailor.io"), []byte("example.test"), 1)}
	contenders := []*contender{plain, floor, gated, policy, ours, bystander}
	if err := errors.Join(b.interleave(ctx, contenders, warmUpRounds), b.interleave(ctx, contenders, rounds)); err != nil {
		return err
	}

	added := func(c *contender) float64 { return (c.percentile(50) - plain.percentile(50)).Seconds() * 1000 }
	rows := [][]string{{"", "p50 ms", "p99 ms", "added ms", "CPU ms", "MiB"}}
	for _, c := range contenders {
		row := []string{c.name, milliseconds(c.percentile(50)), milliseconds(c.percentile(99)), fmt.Sprintf("%.2f", added(c)), "-", "-"}
		if c.process != nil {
			row[4], row[5] = milliseconds(c.cpu/rounds), fmt.Sprintf("%.1f", usageOf(c.process).resident)
		}
		rows = append(rows, row)
	}
	fmt.Printf("%d dry-run creates each, of %d bytes\n%s\n", rounds, len(b.driver), terminal.Table(rows))
	target("added latency at p50, over the floor's", added(ours)/added(floor), 1.15)
	target("added latency at p50, over the policy's", added(ours)/added(policy), 0.65)
	target("added latency at p50, over the floor's behind the same entries", added(ours)/added(gated), 1.15)
	target("CPU a request, over the floor's", ours.cpu.Seconds()/floor.cpu.Seconds(), 2)
	target(fmt.Sprintf("MiB resident, idle, %d nodes", fewNodes), idle, 45)
	return errors.Join(b.Kubectl.Run(ctx, "delete", "-f", policyFile).Err, b.Kubectl.Run(ctx, "delete", "mutatingwebhookconfiguration", floorNamespace, gatedNamespace).Err)
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f", d.Seconds()*1000) }

// interleave shuffles each round, so that no contender always follows another's garbage.
func (b *bench) interleave(ctx context.Context, contenders []*contender, rounds int) error {
	cpuOf := func(c *contender) time.Duration {
		if c.process == nil {
			return 0
		}
		return usageOf(c.process).cpu
	}
	for _, c := range contenders {
		c.latencies, c.cpu = nil, cpuOf(c)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		for _, i := range random.Perm(len(contenders)) {
			c := contenders[i]
			took, err := b.create(ctx, c.namespace, c.driver, c.rewrites)
			if err != nil {
				return err
			}
			c.latencies = append(c.latencies, took)
		}
	}
	for _, c := range contenders {
		c.cpu = cpuOf(c) - c.cpu
	}
	return nil
}
