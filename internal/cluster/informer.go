package cluster

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

type object interface {
	metav1.Object
	runtime.Object
}

// digested takes an object's place in an informer: a Node with its image list is fifty times its digest.
type digested[D any] struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	digest D
}

func (d *digested[D]) DeepCopyObject() runtime.Object { return new(*d) }

// source is a typed client for one kind.
type source[L runtime.Object] interface {
	Lister[L]
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// informer keeps a digest of each object of one kind.
type informer[D any] struct {
	cache.Controller
	store cache.Store
}

// newInformer calls changed when a digest changes, which a heartbeat does not cause.
func newInformer[O object, D any, L runtime.Object](from source[L], example O, digest func(O) D, changed func()) (i informer[D]) {
	shrink := func(o O) *digested[D] {
		return &digested[D]{ObjectMeta: metav1.ObjectMeta{Name: o.GetName(), ResourceVersion: o.GetResourceVersion()}, digest: digest(o)}
	}
	i.store, i.Controller = cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: example,
		ListerWatcher: &cache.ListWatch{
			WatchFuncWithContext: from.Watch,
			// Where the API server cannot stream a list, the informer would hold all of it before transforming any.
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (_ runtime.Object, err error) {
				all := &metav1.List{}
				all.ResourceVersion, err = Each(ctx, from, metav1.ListOptions{}, func(o O) {
					all.Items = append(all.Items, runtime.RawExtension{Object: shrink(o)})
				})
				return all, err
			},
		},
		Transform: func(item any) (any, error) {
			if whole, isWhole := item.(O); isWhole {
				return shrink(whole), nil
			}
			return item, nil
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(any) { changed() }, DeleteFunc: func(any) { changed() },
			UpdateFunc: func(before, after any) {
				if !reflect.DeepEqual(before.(*digested[D]).digest, after.(*digested[D]).digest) {
					changed()
				}
			},
		},
	})
	return i
}

// digests returns them by name.
func (i informer[D]) digests() map[string]D {
	items := i.store.List()
	digests := make(map[string]D, len(items))
	for _, item := range items {
		d := item.(*digested[D])
		digests[d.Name] = d.digest
	}
	return digests
}
