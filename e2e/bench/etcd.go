package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

type object interface {
	metav1.Object
	runtime.Object
}

type etcdPut struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

// store writes objects straight into etcd, as the API server would have. Through it, 300,000 would take half an hour.
func store[O object](ctx context.Context, b *bench, resource string, count int, build func(i int) O) error {
	const perTransaction = 100
	encoder := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	for first := 0; first < count; first += perTransaction {
		var puts []map[string]etcdPut
		for i := first; i < min(first+perTransaction, count); i++ {
			o := build(i)
			kinds, _, err := scheme.Scheme.ObjectKinds(o)
			if err != nil {
				return err
			}
			o.GetObjectKind().SetGroupVersionKind(kinds[0])
			o.SetUID(uuid.NewUUID())
			o.SetResourceVersion("")
			value, err := runtime.Encode(encoder, o)
			if err != nil {
				return err
			}
			puts = append(puts, map[string]etcdPut{"requestPut": {[]byte(path.Join("/registry", resource, o.GetNamespace(), o.GetName())), value}})
		}
		if err := post(ctx, b.Etcd()+"/v3/kv/txn", slices.Concat([]byte(`{"success":`), fixture.JSON(puts), []byte("}"))); err != nil {
			return err
		}
	}
	return nil
}

func post(ctx context.Context, url string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.300s", url, answer)
	}
	return err
}
