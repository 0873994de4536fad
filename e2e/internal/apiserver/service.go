package apiserver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Service stands in for the cluster's network. The API server sends what it
// addresses to any Service through this proxy, which hands each connection to
// the next ready replica. So the chart's webhook configuration works unedited.
type Service struct {
	configFile string
	listener   net.Listener

	mu          sync.Mutex
	backends    []string
	next        int
	connections map[net.Conn]bool
}

const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}
`

func startService(ctx context.Context, dir string) (*Service, error) {
	socket := filepath.Join(dir, "egress.sock")
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	s := &Service{configFile: filepath.Join(dir, "egress.yaml"), listener: listener, connections: map[net.Conn]bool{}}
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(context.WithoutCancel(ctx), connection)
		}
	}()
	return s, os.WriteFile(s.configFile, fmt.Appendf(nil, egressConfig, socket), 0o600)
}

func (s *Service) serve(ctx context.Context, client net.Conn) {
	defer client.Close()
	if _, err := http.ReadRequest(bufio.NewReader(client)); err != nil {
		return
	}
	s.mu.Lock()
	var address string
	if s.next++; len(s.backends) > 0 {
		address = s.backends[s.next%len(s.backends)]
	}
	s.connections[client] = true
	s.mu.Unlock()

	backend, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		_, _ = io.WriteString(client, "HTTP/1.1 503 No endpoints\r\n\r\n")
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(backend, client)
		_ = backend.Close()
	}()
	_, _ = io.Copy(client, backend)
}

// SetReady adds a backend or takes it away.
func (s *Service) SetReady(address string, ready bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backends = slices.DeleteFunc(s.backends, func(backend string) bool { return backend == address })
	if ready {
		s.backends = append(s.backends, address)
	}
}

// Disconnect makes the API server's next call open a new connection.
func (s *Service) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for connection := range s.connections {
		_ = connection.Close()
	}
	clear(s.connections)
}

func (s *Service) close() {
	_ = s.listener.Close()
	s.Disconnect()
}
