// Command driver is a CSI driver for tests. A volume is a folder of a backing
// directory, which it stages and publishes by bind mounts. Like real drivers it
// trusts the kubelet's paths, and creates them where they are missing.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
)

type driver struct {
	csi.UnimplementedIdentityServer
	csi.UnimplementedControllerServer
	csi.UnimplementedNodeServer
	name, backing string
}

func main() {
	d := &driver{}
	flag.StringVar(&d.name, "name", "", "the driver's name")
	flag.StringVar(&d.backing, "backing", "/backing", "the directory that holds the volumes")
	flag.Parse()
	socket := strings.TrimPrefix(os.Getenv("CSI_ENDPOINT"), "unix://")
	if err := errors.Join(os.MkdirAll(filepath.Dir(socket), 0o750), os.RemoveAll(socket)); err != nil {
		log.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", socket)
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	csi.RegisterIdentityServer(server, d)
	csi.RegisterControllerServer(server, d)
	csi.RegisterNodeServer(server, d)
	log.Fatal(server.Serve(listener))
}

func (d *driver) GetPluginInfo(context.Context, *csi.GetPluginInfoRequest) (*csi.GetPluginInfoResponse, error) {
	return &csi.GetPluginInfoResponse{Name: d.name, VendorVersion: "1"}, nil
}

func (*driver) Probe(context.Context, *csi.ProbeRequest) (*csi.ProbeResponse, error) {
	return &csi.ProbeResponse{}, nil
}

func (*driver) GetPluginCapabilities(context.Context, *csi.GetPluginCapabilitiesRequest) (*csi.GetPluginCapabilitiesResponse, error) {
	return &csi.GetPluginCapabilitiesResponse{Capabilities: []*csi.PluginCapability{{
		Type: &csi.PluginCapability_Service_{Service: &csi.PluginCapability_Service{Type: csi.PluginCapability_Service_CONTROLLER_SERVICE}},
	}}}, nil
}

func (*driver) ControllerGetCapabilities(context.Context, *csi.ControllerGetCapabilitiesRequest) (*csi.ControllerGetCapabilitiesResponse, error) {
	return &csi.ControllerGetCapabilitiesResponse{Capabilities: []*csi.ControllerServiceCapability{{
		Type: &csi.ControllerServiceCapability_Rpc{Rpc: &csi.ControllerServiceCapability_RPC{Type: csi.ControllerServiceCapability_RPC_CREATE_DELETE_VOLUME}},
	}}}, nil
}

// CreateVolume keeps the parameters beside the volume. Its handle differs from
// the PersistentVolume's name, so that a repair cannot confuse the two unseen.
func (d *driver) CreateVolume(_ context.Context, request *csi.CreateVolumeRequest) (*csi.CreateVolumeResponse, error) {
	handle := "volume-" + request.GetName()
	parameters, err := json.Marshal(request.GetParameters())
	dir := filepath.Join(d.backing, handle)
	return &csi.CreateVolumeResponse{Volume: &csi.Volume{VolumeId: handle}},
		errors.Join(err, os.MkdirAll(dir, 0o750), os.WriteFile(dir+".json", parameters, 0o600))
}

// DeleteVolume leaves the data for the test to look at.
func (*driver) DeleteVolume(context.Context, *csi.DeleteVolumeRequest) (*csi.DeleteVolumeResponse, error) {
	return &csi.DeleteVolumeResponse{}, nil
}

func (*driver) NodeGetInfo(context.Context, *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	return &csi.NodeGetInfoResponse{NodeId: "node"}, nil
}

func (*driver) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	return &csi.NodeGetCapabilitiesResponse{Capabilities: []*csi.NodeServiceCapability{{
		Type: &csi.NodeServiceCapability_Rpc{Rpc: &csi.NodeServiceCapability_RPC{Type: csi.NodeServiceCapability_RPC_STAGE_UNSTAGE_VOLUME}},
	}}}, nil
}

func (d *driver) NodeStageVolume(_ context.Context, request *csi.NodeStageVolumeRequest) (*csi.NodeStageVolumeResponse, error) {
	return &csi.NodeStageVolumeResponse{}, bind(filepath.Join(d.backing, request.GetVolumeId()), request.GetStagingTargetPath())
}

func (*driver) NodeUnstageVolume(_ context.Context, request *csi.NodeUnstageVolumeRequest) (*csi.NodeUnstageVolumeResponse, error) {
	return &csi.NodeUnstageVolumeResponse{}, unbind(request.GetStagingTargetPath())
}

func (d *driver) NodePublishVolume(_ context.Context, request *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	source := request.GetStagingTargetPath()
	if source == "" {
		// An inline volume is neither created nor staged.
		source = filepath.Join(d.backing, request.GetVolumeId())
		if err := os.MkdirAll(source, 0o750); err != nil {
			return nil, err
		}
	}
	return &csi.NodePublishVolumeResponse{}, bind(source, request.GetTargetPath())
}

// NodeUnpublishVolume checks the handle, which the kubelet takes from vol_data.json.
func (d *driver) NodeUnpublishVolume(_ context.Context, request *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	if _, err := os.Stat(filepath.Join(d.backing, request.GetVolumeId())); err != nil {
		return nil, err
	}
	return &csi.NodeUnpublishVolumeResponse{}, unbind(request.GetTargetPath())
}

func bind(source, target string) error {
	if err := errors.Join(unbind(target), os.MkdirAll(target, 0o750)); err != nil {
		return err
	}
	return syscall.Mount(source, target, "", syscall.MS_BIND, "")
}

func unbind(target string) error {
	if err := syscall.Unmount(target, 0); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
