package probe

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/csi-tailor/csi-tailor/internal/node"
	"github.com/csi-tailor/csi-tailor/rules"
)

// kubeletTimeout leaves time for a pod where the API server has no route to the kubelet.
const kubeletTimeout = 15 * time.Second

// kubeletPages can show the root. Their other lines may be sensitive, so none is ever printed.
var kubeletPages = []struct {
	name string
	root *regexp.Regexp
	// without is what it means that the page does not show it.
	without string
}{
	// The kubelet picks the separator at random.
	{"flagz", regexp.MustCompile(`^root-dir(?:: ?|=| )(.*)`), "it needs Kubernetes 1.36, or the feature gate ComponentFlagz"},
	{"metrics", regexp.MustCompile(`^plugin_manager_total_plugins\{.*socket_path="([^"]*?)/plugins_registry/`), "no plugin has a socket under the root"},
}

// askKubelet reads the root through the API server's proxy, with no pod. Its report has nothing else.
func (r Remote) askKubelet(ctx context.Context) (*node.Report, error) {
	var reasons []string
	for _, page := range kubeletPages {
		root, err := r.findOnPage(ctx, page.name, page.root)
		switch {
		case err == nil && root != "":
			return &node.Report{KubeletRoot: root, Evidence: "the kubelet's /" + page.name, SharedMount: node.Unknown, PodUIDs: []string{}, Findings: []node.Finding{}}, nil
		case apierrors.IsForbidden(err):
			return nil, errors.New("the kubelet cannot be asked without the right to get nodes/proxy")
		case err == nil || apierrors.IsNotFound(err):
			reasons = append(reasons, "/"+page.name+": "+page.without)
		default:
			reasons = append(reasons, fmt.Sprintf("/%s: %.200s", page.name, err))
		}
	}
	return nil, fmt.Errorf("the kubelet does not tell its root (%s)", strings.Join(reasons, "; "))
}

func (r Remote) findOnPage(ctx context.Context, page string, pattern *regexp.Regexp) (root string, err error) {
	ctx, cancel := context.WithTimeout(ctx, min(r.Timeout, kubeletTimeout))
	defer cancel()
	body, err := r.Client.CoreV1().RESTClient().Get().Resource("nodes").Name(r.Node).SubResource("proxy").Suffix(page).SetHeader("Accept", "text/plain, */*").Stream(ctx)
	if err != nil {
		return "", err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	for lines.Scan() {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			root = path.Clean(match[1])
			return root, rules.ValidateRoot(root)
		}
	}
	return "", lines.Err()
}
