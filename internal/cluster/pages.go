package cluster

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// pageSize bounds how many whole objects are in memory at once, unless the options have a limit.
const pageSize = 250

// Lister is a typed client for one kind.
type Lister[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
}

// Each visits every object, a page at a time, and returns the list's resource
// version. An item keeps its whole page alive, so visitors copy what they keep.
func Each[O, L runtime.Object](ctx context.Context, from Lister[L], options metav1.ListOptions, visit func(O)) (string, error) {
	for options.Limit = cmp.Or(options.Limit, pageSize); ; {
		page, err := from.List(ctx, options)
		if err != nil {
			return "", err
		}
		err = meta.EachListItem(page, func(item runtime.Object) error {
			typed, isTyped := item.(O)
			if !isTyped {
				return fmt.Errorf("unexpected %T in a list", item)
			}
			visit(typed)
			return nil
		})
		if err != nil {
			return "", err
		}
		list, err := meta.ListAccessor(page)
		if err != nil {
			return "", err
		}
		if options.Continue = list.GetContinue(); options.Continue == "" {
			return list.GetResourceVersion(), nil
		}
	}
}
