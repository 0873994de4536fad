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
	"k8s.io/client-go/tools/cache"

	"github.com/csi-tailor/csi-tailor/rules"
)

// Watcher keeps a cluster's facts current in memory, so that admission makes no API call.
type Watcher struct {
	client    kubernetes.Interface
	overrides Overrides

	nodes      informer[Node]
	registered informer[[]storagev1.CSINodeDriver]
	declared   informer[struct{}]
	server     atomic.Pointer[version.Version]

	dirty atomic.Bool
	mu    sync.Mutex
	facts *rules.Facts
}

// NewWatcher returns a Watcher that does nothing until it is started.
func NewWatcher(client kubernetes.Interface, overrides Overrides) *Watcher {
	w := &Watcher{client: client, overrides: overrides}
	changed := func() { w.dirty.Store(true) }
	w.nodes = newInformer(client.CoreV1().Nodes(), &corev1.Node{}, overrides.Describe, changed)
	w.registered = newInformer(client.StorageV1().CSINodes(), &storagev1.CSINode{}, RegisteredOn, changed)
	w.declared = newInformer(client.StorageV1().CSIDrivers(), &storagev1.CSIDriver{}, func(*storagev1.CSIDriver) struct{} { return struct{}{} }, changed)
	return w
}

// Start watches until the context ends.
func (w *Watcher) Start(ctx context.Context) error {
	var running sync.WaitGroup
	for _, informer := range []cache.Controller{w.nodes, w.registered, w.declared} {
		running.Go(func() { informer.RunWithContext(ctx) })
	}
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
	loaded := w.facts != nil || w.nodes.HasSynced() && w.registered.HasSynced() && w.declared.HasSynced() && w.server.Load() != nil
	if loaded && w.dirty.Swap(false) {
		nodes := w.nodes.digests()
		w.facts = Inventory{
			Overrides: w.overrides, Nodes: slices.AppendSeq(make([]Node, 0, len(nodes)), maps.Values(nodes)), Registered: w.registered.digests(),
			Declared: slices.Collect(maps.Keys(w.declared.digests())), ServerVersion: w.server.Load(),
		}.Facts()
	}
	return w.facts
}
