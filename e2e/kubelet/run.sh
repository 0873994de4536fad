#!/usr/bin/env bash
# Runs the real-kubelet tests in network, mount, PID and cgroup namespaces of
# their own. Arguments go to the test binary, as in: run.sh -test.run Socket
set -euo pipefail
cd "$(dirname "$0")/../.."
export E2E=$PWD/.cache/e2e
controllers="cpu cpuacct cpuset memory devices freezer blkio pids name=systemd"

if [ "${1:-}" = --inside ]; then
  # This shell is PID 1: when it ends, so does every process, mount and link.
  shift
  mount -t tmpfs state "$E2E/state"
  mount -t tmpfs run /run
  mount -t sysfs sysfs /sys
  mount -t tmpfs cgroups /sys/fs/cgroup
  for controller in $controllers; do
    mount -t cgroup -o "${controller/name=/none,name=}" --mkdir cgroup "/sys/fs/cgroup/${controller#name=}"
  done
  # Pods share one bridge. It also has the address of the kubernetes Service,
  # where the API server listens, so no kube-proxy is needed. There is no route out.
  ip link set lo up
  ip link add pods address 02:00:00:00:00:01 up type bridge
  ip address add 10.88.0.1/16 dev pods
  ip address add 10.96.0.1/32 dev pods
  cd e2e/kubelet
  TMPDIR=$E2E/state GOPROXY=off "$E2E/kubelet.test" -test.v -test.timeout=40m "$@" &
  wait $!
  exit
fi

missing=()
[ "$(id -u)" = 0 ] || missing+=("root: kubelets mount filesystems and make cgroups")
[ "$(uname -s)" = Linux ] || missing+=("Linux")
for program in go micromamba apt-get dpkg unshare nsenter setpriv flock pgrep; do
  command -v $program >/dev/null || missing+=("the program $program")
done
for controller in $controllers; do
  grep -qE "^[0-9]+:$controller:" /proc/self/cgroup 2>/dev/null || missing+=("a cgroup v1 hierarchy for $controller alone; cgroup v2 is not supported")
done
case $PWD/ in /var/* | /run/*) missing+=("a checkout outside /var and /run, which each node replaces") ;; esac
if [ ${#missing[@]} -gt 0 ]; then
  printf 'error: the real-kubelet tests cannot start. They need:\n' >&2
  printf '  - %s\n' "${missing[@]}" >&2
  exit 2
fi

mkdir -p "$E2E"
exec 9>"$E2E/lock"
flock --nonblock 9 || { echo "error: another run is using $E2E" >&2; exit 2; }
command -v ip >/dev/null || { apt-get update -qq && apt-get install -qq --yes iproute2; }
if [ ! -e "$E2E/debian/.complete" ]; then
  echo "Unpacking containerd, runc, the CNI plugins and busybox from Debian into .cache"
  mkdir -p "$E2E/debian"
  (cd "$E2E/debian" && apt-get update -qq && apt-get download -qq -o APT::Sandbox::User=root containerd runc containernetworking-plugins busybox-static &&
    for package in *.deb; do dpkg --extract "$package" . && rm "$package"; done && touch .complete)
fi
echo "Building the sidecars and the drivers; the first time takes some minutes"
build() { go -C "e2e/tools/$1" build -ldflags '-s -w' -o "$E2E/$2/" "${@:3}"; }
build provisioner bin tool
build driver bin ./...
build registrar upstream tool
build spiffe upstream tool
build secrets-store upstream tool ./provider
ln -f "$E2E/upstream/csi-node-driver-registrar" "$E2E/bin/"
# The manifests come from the modules that the drivers were built from.
SPIFFE_SOURCE=$(go -C e2e/tools/spiffe list -m -f '{{.Dir}}' github.com/spiffe/spiffe-csi)
SECRETS_STORE_SOURCE=$(go -C e2e/tools/secrets-store list -m -f '{{.Dir}}' sigs.k8s.io/secrets-store-csi-driver)
export SPIFFE_SOURCE SECRETS_STORE_SOURCE
make --silent tools image ARCHS="$(go env GOARCH)" DIST="$E2E/dist"
# The upgrade test starts from the last release's image and chart.
if [ ! -e "$E2E/released/dist" ]; then
  mkdir -p "$E2E/released"
  git archive "$(cat e2e/released-commit)" | tar -C "$E2E/released" -x
  make --silent -C "$E2E/released" image ARCHS="$(go env GOARCH)"
fi
go test -c -tags kubelet -o "$E2E/kubelet.test" ./e2e/kubelet
KUBEBUILDER_ASSETS=$(hack/tool.sh kubernetes)
export KUBEBUILDER_ASSETS PATH=$KUBEBUILDER_ASSETS:$E2E/debian/usr/bin:$E2E/debian/usr/sbin:$PATH

# Each cgroup is beneath the caller's own, so the cluster stays within its limits.
cgroups=()
for controller in $controllers; do
  parent=/sys/fs/cgroup/${controller#name=}$(sed -n "s/^[0-9]*:$controller://p" /proc/self/cgroup)
  cgroups+=("${parent%/}/csi-tailor-e2e-$(cksum <<<"$E2E" | cut -d' ' -f1)")
done
clean_up() {
  if [ -n "${cluster:-}" ]; then
    kill -KILL "$cluster" 2>/dev/null || true
    wait "$cluster" 2>/dev/null || true
  fi
  for cgroup in "${cgroups[@]}"; do
    for _ in {1..100}; do
      [ -d "$cgroup" ] || continue 2
      find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null || sleep 0.2
    done
    echo "error: could not remove $cgroup" >&2
  done
  rm -rf "$E2E/state"
}
clean_up # After a run that was killed outright.
trap clean_up EXIT
trap 'exit 130' INT TERM HUP
rm -rf "$E2E/logs"
mkdir "$E2E/logs" "$E2E/state" "${cgroups[@]}"
(
  for cgroup in "${cgroups[@]}"; do
    for file in cpuset.cpus cpuset.mems; do
      [ ! -e "$cgroup/$file" ] || cat "$cgroup/../$file" >"$cgroup/$file"
    done
    echo $BASHPID >"$cgroup/cgroup.procs"
  done
  exec setpriv --pdeathsig KILL unshare --net --mount --pid --cgroup --uts --ipc --kill-child --mount-proc e2e/kubelet/run.sh --inside "$@" 9>&-
) &
cluster=$!
status=0
wait $cluster || status=$?
cluster=
if [ $status -ne 0 ]; then
  echo "FAIL: the logs are in $E2E/logs" >&2
  exit $status
fi
rm -rf "$E2E/logs"
