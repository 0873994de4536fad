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
	name, namespace     string
	driver              []byte
	rewrites, reapplies bool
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
	contenders := []*contender{plain, floor, gated, policy, ours}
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
	target("added latency at p50, over the floor's behind the same entries", added(ours)/added(gated), 1.10)
	target("added latency at p50, over the policy's", added(ours)/added(policy), 1)
	target("CPU a request, over the floor's", ours.cpu.Seconds()/floor.cpu.Seconds(), 2.5)
	target(fmt.Sprintf("MiB resident, idle, %d nodes", fewNodes), idle, 45)
	return errors.Join(b.Kubectl.Run(ctx, "delete", "-f", policyFile).Err, b.Kubectl.Run(ctx, "delete", "mutatingwebhookconfiguration", floorNamespace, gatedNamespace).Err)
}

// reapply compares what csi-tailor adds to an unchanged re-apply with what it adds to a create.
func (b *bench) reapply(ctx context.Context) error {
	stored := bytes.Replace(b.driver, []byte(`"name":"share-node"`), []byte(`"name":"`+storedName+`"`), 1)
	var contenders []*contender
	for _, namespace := range []string{plainNamespace, tailorNamespace} {
		rewrites := namespace == tailorNamespace
		if _, err := send(ctx, b.apply(), namespace, stored, rewrites); err != nil {
			return err
		}
		defer b.Kubectl.Run(ctx, "delete", "daemonset", storedName, "-n", namespace)
		contenders = append(contenders, &contender{namespace: namespace, driver: b.driver, rewrites: rewrites},
			&contender{namespace: namespace, driver: stored, rewrites: rewrites, reapplies: true})
	}
	if err := errors.Join(b.interleave(ctx, contenders, warmUpRounds), b.interleave(ctx, contenders, rounds/2)); err != nil {
		return err
	}
	var added [2]time.Duration
	for i, name := range []string{"create", "re-apply"} {
		without, with := contenders[i].percentile(50), contenders[i+2].percentile(50)
		added[i] = with - without
		fmt.Printf("%s, p50 ms: %s with no webhook, %s with csi-tailor\n", name, milliseconds(without), milliseconds(with))
	}
	target("added to an unchanged re-apply, over that added to a create", added[1].Seconds()/added[0].Seconds(), 1)
	return nil
}

func (b *bench) write(ctx context.Context, c *contender) (time.Duration, error) {
	if c.reapplies {
		return send(ctx, b.apply().Param("dryRun", "All"), c.namespace, c.driver, c.rewrites)
	}
	return b.create(ctx, c.namespace, c.driver, c.rewrites)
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
			took, err := b.write(ctx, c)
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
