// Command image makes container images of static binaries, with no daemon and no base image.
package main

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func main() {
	tag := flag.String("tag", "", "the image's name and tag")
	dist := flag.String("dist", "dist", "the folder that has linux-ARCH/csi-tailor and gets csi-tailor-image-ARCH.tar")
	push := flag.Bool("push", false, "push one image for all architectures instead of writing files")
	flag.Parse()
	if err := run(*tag, *dist, *push, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}

func run(reference, dist string, push bool, architectures []string) error {
	tag, err := name.NewTag(reference, name.StrictValidation)
	if err != nil {
		return fmt.Errorf("IMAGE must be REGISTRY/NAME:TAG, not %q: %w", reference, err)
	}
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, arch := range architectures {
		image, err := build(filepath.Join(dist, "linux-"+arch, "csi-tailor"), arch)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
		if push {
			continue
		}
		file := filepath.Join(dist, "csi-tailor-image-"+arch+".tar")
		if err := tarball.WriteToFile(file, tag, image); err != nil {
			return err
		}
		fmt.Println("wrote", tag, "to", file)
	}
	if !push {
		return nil
	}
	if err := remote.WriteIndex(tag, index, remote.WithContext(context.Background()), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return err
	}
	digest, err := index.Digest()
	fmt.Printf("pushed %s@%s\n", tag, digest)
	return err
}

// build sets no timestamps, so the same binary always gives the same digest.
func build(binary, arch string) (v1.Image, error) {
	content, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	err = files.WriteHeader(&tar.Header{Name: "csi-tailor", Mode: 0o755, Size: int64(len(content))})
	_, writeErr := files.Write(content)
	if err := errors.Join(err, writeErr, files.Close()); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		// The kubelet can verify runAsNonRoot only for a numeric user.
		Config: v1.Config{Entrypoint: []string{"/csi-tailor"}, User: "65532:65532"},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
