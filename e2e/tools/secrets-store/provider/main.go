// Command provider gives the Secrets Store driver one file for every volume.
package main

import (
	"log"
	"os"
	"time"

	"sigs.k8s.io/secrets-store-csi-driver/provider/fake"
	"sigs.k8s.io/secrets-store-csi-driver/provider/v1alpha1"
)

func main() {
	const socket = "/providers/greeter.sock"
	if err := os.RemoveAll(socket); err != nil {
		log.Fatal(err)
	}
	server, err := fake.NewMocKCSIProviderServer(socket)
	if err != nil {
		log.Fatal(err)
	}
	server.SetObjects(map[string]string{"greeting": "1"})
	server.SetFiles([]*v1alpha1.File{{Path: "greeting", Mode: 0o644, Contents: []byte("hello\n")}})
	if err := server.Start(); err != nil {
		log.Fatal(err)
	}
	time.Sleep(24 * time.Hour)
}
