// Command exporter prints the pods that the kubelet's pod-resources socket lists.
// Like real exporters, it has the stock path built in.
package main

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"
)

func main() {
	connection, err := grpc.NewClient("unix:///var/lib/kubelet/pod-resources/kubelet.sock", grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	list, err := podresources.NewPodResourcesListerClient(connection).List(context.Background(), &podresources.ListPodResourcesRequest{})
	if err != nil {
		log.Fatal(err)
	}
	for _, pod := range list.GetPodResources() {
		fmt.Println(pod.GetNamespace() + "/" + pod.GetName())
	}
}
