package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli"
	"github.com/rules-rocm/rules_rocm/tools/modelapt"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// lockRoom is a workspace with a key in it, and a repository that this key signs.
type lockRoom struct {
	*testing.T
	dir    string
	key    *modelapt.Key
	files  fstest.MapFS
	source []string
}

func newLockRoom(t *testing.T) *lockRoom {
	r := &lockRoom{T: t, dir: t.TempDir(), key: modelapt.NewKey(t, packet.Config{})}
	r.publish(modelapt.ByGroup("7.14", "7.14.0-1", "gfx90a", "gfx942"))
	url := modelapt.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { http.FileServerFS(r.files).ServeHTTP(w, request) }))
	r.source = []string{"--apt", url + " stable main", "--keyring", "../amd.asc"}
	modelgpu.Must(t, os.CopyFS(r.dir, fstest.MapFS{"MODULE.bazel": {Data: []byte("module()")}, "amd.asc": {Data: r.key.Armoured(t)}, "below/file": {}}))
	return r
}

func (r *lockRoom) publish(lines []string) {
	r.files = modelapt.Repository{Index: modelapt.Index(lines...), Key: r.key}.Files(r)
}

// lock runs the command in a directory below the workspace, and checks its status and what it prints, and returns that.
func (r *lockRoom) lock(args []string, status int, wanted ...string) string {
	r.Helper()
	var output strings.Builder
	got := cli.Run(cli.Process{
		Args: append([]string{filepath.Join(r.dir, "rocm_configure"), "lock"}, args...), Dir: filepath.Join(r.dir, "below"),
		LookupEnv: func(string) (string, bool) { return "", false }, Stdout: &output, Stderr: &output,
	})
	if got != status || slices.ContainsFunc(wanted, func(want string) bool { return !strings.Contains(output.String(), want) }) {
		r.Errorf("%q gave status %d, want %d and %q:\n%s", args, got, status, wanted, &output)
	}
	return output.String()
}

func (r *lockRoom) read(name string) string {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	modelgpu.Must(r.T, err)
	return string(content)
}

func TestLockIsStableAndKeepsWhatIsNotGiven(t *testing.T) {
	r, words := newLockRoom(t), strings.Fields
	r.lock(append(words("--require hipfft,HIPBLAS --amdgpu-targets MI300X;gfx90a:xnack-"), r.source...), 0,
		"Fetching http://", "Updated "+r.dir+"/rocm.lock.json", "the compiler, HIP, hipblas, hipfft, with kernels for gfx90a,gfx942",
		"The host is expected to have: libc6, libstdc++-11-dev | libstdc++-13-dev, python3.", `add lock = "//:rocm.lock.json"`)
	first := r.read("rocm.lock.json")
	if strings.Contains(first, r.dir) || !strings.Contains(first, r.key.Fingerprint()) {
		t.Errorf("it names the workspace, or not the key:\n%s", first)
	}
	lines := modelapt.ByGroup("7.14", "7.14.0-1", "gfx90a", "gfx942")
	slices.Reverse(lines)
	r.publish(lines)
	r.lock(append(words("--out ../again.json --require hipblas --require hipfft,rocm --amdgpu-targets gfx90a,gfx942"), r.source...), 0)
	if again := r.read("again.json"); again != first {
		t.Errorf("the same request in another order gave:\n%s", again)
	}
	r.lock(nil, 0, "is up to date")
	r.lock(words("--amdgpu-targets gfx942 --package amdrocm-ccl-dev7.14"), 0, "hipblas, hipfft, amdrocm-ccl-dev7.14, with kernels for gfx942.")
	r.lock(words("--require rocm --package="), 0, "the compiler, HIP.")
	// Neither the key nor trust passes to a repository that is named anew.
	r.lock(r.source[:2], 1, "--keyring FILE, or pass --trusted")
}

func TestLockCheck(t *testing.T) {
	r, words := newLockRoom(t), strings.Fields
	r.lock(words("--check"), 1, "there is no lock at")
	r.lock(append(words("--require hipblas --amdgpu-targets gfx942"), r.source...), 0)
	before := r.read("rocm.lock.json")
	r.files = nil
	r.lock(words("--check"), 0, "fits the settings")
	r.lock(append(words("--check --require hipblas --amdgpu-targets mi300x"), r.source...), 0)
	r.lock(words("--check --require hipblas,hipfft --amdgpu-targets gfx90a --package a"), 1,
		"Requirements: the lock has hipblas, and the settings have hipblas,hipfft.", "GPUs: the lock has gfx942, and the settings have gfx90a.",
		"Added packages: the lock has none, and the settings have a.", "Run this again without --check")
	r.lock([]string{"--check", "--apt", "file:///other stable main"}, 1, "Repositories: the lock has http://")
	if r.read("rocm.lock.json") != before {
		t.Error("--check changed the lock")
	}
}

func TestAFailureLeavesTheOldLock(t *testing.T) {
	r, words := newLockRoom(t), strings.Fields
	r.lock(nil, 2, "lock needs --release X.Y")
	r.lock(append(words("--require hipblas --amdgpu-targets gfx942"), r.source...), 0)
	before := r.read("rocm.lock.json")

	r.lock(words("--release 5.7"), 1, "7.14 onward", "--apt")
	r.lock(append(words("--release 5.7"), r.source...), 2, "not both")
	r.lock(words("--apt file:///a"), 2, "needs a suite and a component")
	r.lock(words("--require hipblass"), 1, "Did you mean hipblas?")
	r.lock(words("--amdgpu-targets gfx94"), 1, "target-invalid")
	r.lock(words("--keyring absent"), 1, "below/absent cannot be used: no such file")
	r.lock(words("--keyring ../MODULE.bazel"), 1, "no OpenPGP public key")
	r.lock(append(words("--out ../MODULE.bazel"), r.source...), 1, "cannot be read as a lock, and is left as it is")
	r.files["dists/stable/"+modelapt.IndexName+".gz"].Data[20]++
	r.lock(nil, 1, "but the Release file says")
	r.publish([]string{"amdrocm-runtime-dev7.14 2; Depends: b (= 2)", "b 1", "amdrocm-llvm7.14 2"})
	r.lock(words("--require rocm"), 1, "amdrocm-runtime-dev7.14 2 -> b (= 2)")
	r.publish([]string{"bash 1"})
	r.lock(nil, 1, "the repositories have no ROCm")
	r.key = modelapt.NewKey(t, packet.Config{})
	r.publish(nil)
	r.lock(nil, 1, "by no key of the keyring")

	left, err := os.ReadDir(r.dir)
	if r.read("rocm.lock.json") != before || r.read("MODULE.bazel") != "module()" || len(left) != 4 {
		t.Errorf("the workspace has changed: %v, %v", left, err)
	}
}

func TestLockKeepsSecrets(t *testing.T) {
	const hidden = "hunter2"
	r := newLockRoom(t)
	elsewhere := modelapt.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.Contains(fmt.Sprint(request.Header), hidden) {
			t.Errorf("another server was told %v", request.Header)
		}
		http.FileServerFS(r.files).ServeHTTP(w, request)
	}))
	server := modelapt.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		user, password, _ := request.BasicAuth()
		kind, rest, _ := strings.Cut(request.URL.Path[1:], "/")
		location := map[string]string{"moved": elsewhere + "/" + rest, "unsafe": "ftp://" + hidden + "@host/" + hidden, "damaged": "/%zz?token=" + hidden}[kind]
		switch {
		case !strings.Contains(user+password+request.URL.RawQuery, hidden):
			w.WriteHeader(http.StatusUnauthorized)
		case location == "":
			http.NotFound(w, request)
		default:
			w.Header().Set("Location", location)
			w.WriteHeader(http.StatusFound)
		}
	}))
	address := strings.TrimPrefix(server, "http://")
	lock := func(status int, wanted string, args ...string) {
		t.Helper()
		if output := r.lock(append(args, "--trusted"), status, wanted); strings.Contains(output+r.read("rocm.lock.json"), hidden) {
			t.Errorf("%q gave it away:\n%s%.400s", args, output, r.read("rocm.lock.json"))
		}
	}

	for _, form := range []string{"http://me:hunter2@%s", "http://hunter2@%s", "http://hunter2:@%s", "http://%s?token=hunter2"} {
		at := func(directory string) string { return fmt.Sprintf(form, address+"/"+directory) }
		lock(0, "Fetching "+server+"/moved/", "--apt", at("moved")+" stable main")
		lock(0, "fits the settings", "--check", "--apt", at("moved")+" stable main")
		lock(1, "Repositories: the lock has", "--check", "--apt", at("other")+" stable main")
		lock(1, "no such file", "--apt", at("absent")+" stable main")
		lock(1, "less safe", "--apt", at("unsafe")+" stable main")
		lock(2, "repository 2 of --apt is wrong: it needs a suite", "--apt", server+" stable main", "--apt", at("moved"))
		lock(2, "in brackets", "--apt", "deb [arch=amd64] "+at("moved")+" stable main")
		lock(2, "takes only flags", "--apt", "deb", at("moved"), "stable", "main")
		lock(2, "unknown shorthand", "-apt="+at("moved"))
		lock(1, "--release is", "--release", at("moved"))
		lock(1, "cannot be used", "--keyring", at("key"))
		lock(1, "requirement", "--require", at("moved"))
	}
	lock(1, "failed to parse Location", "--apt", "http://hunter2@"+address+"/damaged stable main")
	for _, credentials := range []string{"me:%hunter2", "me:x/hunter2", "me:x hunter2"} {
		lock(2, "no http, https or file URL", "--apt", "http://"+credentials+"@"+address+" stable main")
	}
	// --check would fetch nothing, should these be taken for a host's name.
	for _, credentials := range []string{"me:1/hunter2", "hunter2/x", "hunter2?x", "hunter2#x", "x hunter2"} {
		lock(2, "an @ after the host's name", "--check", "--apt", "http://"+credentials+"@"+address+" stable main")
	}

	edited := strings.Replace(r.read("rocm.lock.json"), "http://", "http://me:hunter2@", 1)
	modelgpu.Write(t, filepath.Join(r.dir, "rocm.lock.json"), []byte(edited))
	if output := r.lock([]string{"--check"}, 1, "the lock has http://***@"); strings.Contains(output, hidden) {
		t.Errorf("--check gave it away:\n%s", output)
	}
	lock(0, "Updated")
}
