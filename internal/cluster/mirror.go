package cluster

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

type object interface {
	metav1.Object
	runtime.Object
}

// mirror keeps a digest of each object of one kind. An informer would keep the
// objects, and a Node with its image list is fifty times its digest.
type mirror[O object, D any] struct {
	digest func(O) D
	// changed is called when a digest changes, which a heartbeat does not cause.
	changed func()

	mu      sync.Mutex
	digests map[string]D
}

// digested takes an object's place from the moment that it is decoded, so that
// the reflector's first full list is small too.
type digested[D any] struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	digest D
}

func (d *digested[D]) DeepCopyObject() runtime.Object {
	copied := *d
	return &copied
}

func (m *mirror[O, D]) shrink(whole runtime.Object, bookmark bool) runtime.Object {
	o, isObject := whole.(O)
	if !isObject {
		return whole
	}
	small := &digested[D]{ObjectMeta: metav1.ObjectMeta{Name: o.GetName(), ResourceVersion: o.GetResourceVersion()}}
	if bookmark {
		small.Annotations = o.GetAnnotations()
	} else {
		small.digest = m.digest(o)
	}
	return small
}

// source is a typed client for one kind.
type source[L runtime.Object] interface {
	Lister[L]
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// follow keeps the mirror current until the context ends.
func follow[O object, D any, L runtime.Object](ctx context.Context, kind string, from source[L], m *mirror[O, D]) {
	listWatch := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			// The reflector's own pager would fall back on one unlimited list.
			all := &metav1.List{}
			var err error
			all.ResourceVersion, err = Each(ctx, from, metav1.ListOptions{}, func(item O) {
				all.Items = append(all.Items, runtime.RawExtension{Object: m.shrink(item, false)})
			})
			return all, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := from.Watch(ctx, options)
			if err != nil {
				return nil, err
			}
			return watch.Filter(events, func(event watch.Event) (watch.Event, bool) {
				event.Object = m.shrink(event.Object, event.Type == watch.Bookmark)
				return event, true
			}), nil
		},
	}
	cache.NewReflectorWithOptions(listWatch, &digested[D]{}, m, cache.ReflectorOptions{Name: kind, TypeDescription: kind}).RunWithContext(ctx)
}

// snapshot returns nil until the first list has arrived.
func (m *mirror[O, D]) snapshot() map[string]D {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.digests)
}

// The rest implements cache.ReflectorStore.

func (m *mirror[O, D]) Add(item any) error { return m.Update(item) }

func (m *mirror[O, D]) Update(item any) error {
	return m.edit(item, func(d *digested[D]) bool {
		old, known := m.digests[d.Name]
		if known && reflect.DeepEqual(old, d.digest) {
			return false
		}
		m.digests[d.Name] = d.digest
		return true
	})
}

func (m *mirror[O, D]) Delete(item any) error {
	return m.edit(item, func(d *digested[D]) bool {
		delete(m.digests, d.Name)
		return true
	})
}

func (m *mirror[O, D]) edit(item any, edit func(*digested[D]) (changed bool)) error {
	d, isDigested := item.(*digested[D])
	if !isDigested {
		return fmt.Errorf("unexpected %T from a watch", item)
	}
	m.mu.Lock()
	changed := edit(d)
	m.mu.Unlock()
	if changed {
		m.changed()
	}
	return nil
}

func (m *mirror[O, D]) Replace(items []any, _ string) error {
	digests := make(map[string]D, len(items))
	for _, item := range items {
		d, isDigested := item.(*digested[D])
		if !isDigested {
			return fmt.Errorf("unexpected %T in a list", item)
		}
		digests[d.Name] = d.digest
	}
	m.mu.Lock()
	m.digests = digests
	m.mu.Unlock()
	m.changed()
	return nil
}

func (*mirror[O, D]) Resync() error { return nil }
