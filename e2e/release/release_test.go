//go:build release

// Package release_test tests what the Makefile ships.
package release_test

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

func run(t *testing.T, command cli.Command, args ...string) string {
	t.Helper()
	result := command.Run(t.Context(), args...)
	require.NoError(t, result.Err)
	return strings.TrimSpace(result.Stdout)
}

var makeCommand = cli.Command{Path: "make", Dir: fixture.Path()}

func TestImageRoundTripsThroughARegistry(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(server.Listener.Addr().String() + "/storage/csi-tailor:1")
	require.NoError(t, err)
	dist := t.TempDir()
	run(t, makeCommand, "image", "push", "IMAGE="+tag.String(), "DIST="+dist)

	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		pulled, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		require.NoError(t, err)
		written, err := tarball.ImageFromPath(filepath.Join(dist, "csi-tailor-image-"+arch+".tar"), &tag)
		require.NoError(t, err)
		config, err := pulled.ConfigFile()
		require.NoError(t, err)
		writtenConfig, err := written.ConfigFile()
		require.NoError(t, err)
		assert.Equal(t, writtenConfig, config)
		assert.Equal(t, "65532:65532", config.Config.User)

		files := tar.NewReader(mutate.Extract(pulled))
		header, err := files.Next()
		require.NoError(t, err)
		assert.Equal(t, []string{"/" + header.Name}, config.Config.Entrypoint)
		content, err := io.ReadAll(files)
		require.NoError(t, err)
		binary, err := elf.NewFile(bytes.NewReader(content))
		require.NoError(t, err)
		assert.Equal(t, machine, binary.Machine)
		assert.False(t, slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), "it must be static")
	}
}

func fromDist(t *testing.T) string {
	dist, platform := t.TempDir(), runtime.GOOS+"-"+runtime.GOARCH
	run(t, makeCommand, "dist", "PLATFORMS="+platform, "DIST="+dist)
	archive, _, _ := strings.Cut(run(t, cli.Command{Path: "sha256sum", Dir: dist}, "--check", "checksums.txt"), ":")
	krew := fixture.Decode[struct {
		Spec struct {
			Platforms []struct {
				Selector         metav1.LabelSelector
				URI, SHA256, Bin string
			}
		}
	}](fixture.Documents(t, filepath.Join(dist, "csi-tailor.krew.yaml"))[0].JSON).Spec.Platforms[0]
	assert.Equal(t, map[string]string{"os": runtime.GOOS, "arch": runtime.GOARCH}, krew.Selector.MatchLabels)
	assert.Equal(t, krew.SHA256+"  "+filepath.Base(krew.URI), run(t, cli.Command{Path: "sha256sum", Dir: dist}, archive))
	run(t, cli.Command{Path: "tar", Dir: dist}, "-xzf", archive)
	return filepath.Join(dist, krew.Bin)
}

// fromGoInstall has git fetch the module's path from a copy of the working tree.
func fromGoInstall(t *testing.T) string {
	const module = "github.com/csi-tailor/csi-tailor"
	repository, bin := t.TempDir(), t.TempDir()
	git := cli.Command{Path: "git", Dir: fixture.Path(), Env: []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + fixture.Path()}}
	run(t, cli.Command{Path: "git"}, "init", "--bare", repository)
	run(t, git, "add", "--all")
	run(t, git, "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-m", "test")
	run(t, git, "tag", "v0.99.0")

	// A module cache of its own, filled from the usual one, keeps this made-up version out of that.
	goEnv := func(key string) string { return run(t, cli.Command{Path: "go"}, "env", key) }
	run(t, cli.Command{Path: "go", Dir: bin, Env: []string{
		"GOBIN=" + bin, "GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw " + os.Getenv("GOFLAGS"), "GOPRIVATE=github.com/csi-tailor", "GOSUMDB=off",
		"GOPROXY=file://" + goEnv("GOMODCACHE") + "/cache/download," + strings.TrimSuffix(goEnv("GOPROXY"), ",direct"),
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module, "GIT_ALLOW_PROTOCOL=file",
	}}, "install", module+"/cmd/csi-tailor@v0.99.0")
	binary := filepath.Join(bin, "csi-tailor")
	assert.Contains(t, run(t, cli.Command{Path: binary}, "version"), "v0.99.0")
	return binary
}

func TestShippedBinariesServe(t *testing.T) {
	cluster, err := apiserver.Start(t.Context(), nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, cluster.Stop()) }()
	require.NoError(t, cluster.SetNodes(t.Context(), fixture.Cluster("microk8s")...))
	require.NoError(t, cluster.Install(t.Context(), cluster.Helm4).Err)
	for source, binary := range map[string]func(*testing.T) string{"make dist": fromDist, "go install": fromGoInstall} {
		t.Run(source, func(t *testing.T) {
			cluster.Tailor.Path = binary(t)
			_, err := cluster.Serve(t.Context(), 1)
			require.NoError(t, err)
			stored := run(t, cluster.Kubectl.With(fixture.JSON(fixture.Driver())), "create", "-f", "-", "--dry-run=server", "-o", "json")
			assert.Contains(t, stored, fixture.MicroK8sRoot)
			require.NoError(t, cluster.StopReplicas())
		})
	}
}
