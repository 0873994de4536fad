//go:build kubelet

package kubelet_test

import (
	"context"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
)

const toolsImage = "example.test/tools:1"

// upstreamImages have the names that upstream's manifests use, so that those need no edit.
var upstreamImages = map[string][]string{
	"ghcr.io/spiffe/spiffe-csi-driver:0.2.9":                        {"spiffe-csi-driver"},
	"registry.k8s.io/csi-secrets-store/driver:v1.6.0":               {"secrets-store-csi-driver"},
	"registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.6.0":  {"csi-node-driver-registrar"},
	"registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.16.0": {"csi-node-driver-registrar"},
	"registry.k8s.io/sig-storage/livenessprobe:v2.18.0":             {"livenessprobe"},
	providerImage: {"provider"},
}

const providerImage = "example.test/provider:1"

func imageArchive(dir string) string { return filepath.Join(home, "state", dir+".tar") }

// writeImages puts busybox and the programs of one folder into a layer, and that into an image for each entrypoint.
func writeImages(ctx context.Context, dir string, entrypoints map[string][]string) error {
	const script = `mkdir -p root/bin && cp "$E2E/$1"/* "$E2E/debian/bin/busybox" root/bin/ &&
		for applet in sh cat rm sleep tar find mount umount; do ln -s busybox root/bin/$applet; done && tar -C root -cf layer.tar bin && rm -r root`
	if err := (cli.Command{Path: "sh", Dir: cluster.Dir}).Run(ctx, "-c", script, "sh", dir).Err; err != nil {
		return err
	}
	layer, err := tarball.LayerFromFile(filepath.Join(cluster.Dir, "layer.tar"), tarball.WithCompressionLevel(0))
	if err != nil {
		return err
	}
	images := map[name.Reference]v1.Image{}
	for reference, entrypoint := range entrypoints {
		tag, err := name.NewTag(reference)
		if err != nil {
			return err
		}
		image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
			OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
			Config: v1.Config{Env: []string{"PATH=/bin"}, Entrypoint: entrypoint},
		})
		if err != nil {
			return err
		}
		if images[tag], err = mutate.AppendLayers(image, layer); err != nil {
			return err
		}
	}
	return tarball.MultiRefWriteToFile(imageArchive(dir), images)
}
