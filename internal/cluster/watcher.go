package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"

	"github.com/csi-tailor/csi-tailor/rules"
)

// Watcher keeps a cluster's facts current in memory, so that admission makes no API call.
type Watcher struct {
	client    kubernetes.Interface
	overrides Overrides

	nodes      mirror[*corev1.Node, Node]
	registered mirror[*storagev1.CSINode, []storagev1.CSINodeDriver]
	declared   mirror[*storagev1.CSIDriver, struct{}]
	server     atomic.Pointer[version.Version]

	dirty atomic.Bool
	mu    sync.Mutex
	facts *rules.Facts
}

// NewWatcher returns a Watcher that does nothing until it is started.
func NewWatcher(client kubernetes.Interface, overrides Overrides) *Watcher {
	w := &Watcher{client: client, overrides: overrides}
	changed := func() { w.dirty.Store(true) }
	w.nodes.digest, w.nodes.changed = overrides.Describe, changed
	w.registered.digest, w.registered.changed = registeredOn, changed
	w.declared.digest, w.declared.changed = func(*storagev1.CSIDriver) struct{} { return struct{}{} }, changed
	return w
}

// Start watches until the context ends.
func (w *Watcher) Start(ctx context.Context) error {
	var running sync.WaitGroup
	running.Go(func() { follow(ctx, "Node", w.client.CoreV1().Nodes(), &w.nodes) })
	running.Go(func() { follow(ctx, "CSINode", w.client.StorageV1().CSINodes(), &w.registered) })
	running.Go(func() { follow(ctx, "CSIDriver", w.client.StorageV1().CSIDrivers(), &w.declared) })
	running.Go(func() { w.followVersion(ctx) })
	running.Wait()
	return nil
}

func (w *Watcher) followVersion(ctx context.Context) {
	for {
		pause := 10 * time.Minute
		if v, err := ServerVersion(ctx, w.client); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "reading the API server's version")
			pause = 2 * time.Second
		} else if old := w.server.Swap(v); old == nil || !old.EqualTo(v) {
			w.dirty.Store(true)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// ServerVersion returns the API server's major and minor version.
func ServerVersion(ctx context.Context, client kubernetes.Interface) (*version.Version, error) {
	info, err := client.Discovery().ServerVersionWithContext(ctx)
	if err != nil {
		return nil, err
	}
	return version.ParseMajorMinor(info.GitVersion)
}

// Facts returns the current facts, or nil until they have loaded.
func (w *Watcher) Facts() *rules.Facts {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dirty.Swap(false) {
		nodes, registered, declared, server := w.nodes.snapshot(), w.registered.snapshot(), w.declared.snapshot(), w.server.Load()
		if nodes != nil && registered != nil && declared != nil && server != nil {
			w.facts = Inventory{
				Overrides: w.overrides, Nodes: slices.AppendSeq(make([]Node, 0, len(nodes)), maps.Values(nodes)), Registered: registered,
				Declared: slices.Collect(maps.Keys(declared)), ServerVersion: server,
			}.Facts()
		}
	}
	return w.facts
}
