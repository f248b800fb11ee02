package lockgen_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/download"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/lockfile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/lockgen"
	"github.com/rules-rocm/rules_rocm/tools/modelapt"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// web answers every request from memory, by host and path. So nothing reaches the real addresses.
type web fstest.MapFS

func (w web) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	if file := w[request.URL.String()]; file != nil {
		_, _ = recorder.Write(file.Data)
	} else {
		recorder.WriteHeader(http.StatusNotFound)
	}
	return recorder.Result(), nil
}

func (w web) add(t *testing.T, url string, r modelapt.Repository) web {
	for name, file := range r.Files(t) {
		w[url+"/"+name] = file
	}
	return w
}

func (w web) lock(t *testing.T, notes io.Writer, options lockgen.Options) (*lockfile.Lock, error) {
	t.Helper()
	for _, line := range options.Apt {
		source, err := apt.ParseSource(line)
		modelgpu.Must(t, err)
		options.Sources = append(options.Sources, source)
	}
	client := download.New(notes)
	client.Transport, options.Now = w, time.Now()
	return lockgen.Make(client, options)
}

type (
	list    = []string
	request = lockfile.Request
)

// spell returns the packages that have part in their name or version, or the error.
func spell(lock *lockfile.Lock, err error, part string) string {
	if err != nil {
		return err.Error()
	}
	var packages []string
	for _, p := range lock.Packages {
		if text := strings.TrimPrefix(p.Name, "amdrocm-") + "=" + p.Version; strings.Contains(text, part) {
			packages = append(packages, text)
		}
	}
	return strings.Join(packages, " ")
}

const (
	byGPU, byGPUKey   = "https://repo.amd.com/rocm/packages-multi-arch/ubuntu2204", "https://repo.amd.com/rocm/packages-multi-arch/gpg/rocm.gpg"
	stable, stableKey = "https://stable.repo.amd.com/rocm/core/packages/ubuntu2204", "https://stable.repo.amd.com/rocm/gpg/packages.gpg"
	radeon            = "https://repo.radeon.com/rocm/"
	model             = "https://model.invalid"
)

// amd serves each release where AMD does.
func amd(t *testing.T, key *modelapt.Key) web {
	gpus := list{"gfx90a", "gfx942", "gfx1100", "gfx1101", "gfx120x", "gfx1250", "gfx950"}
	of := func(suite string, lines ...list) modelapt.Repository {
		return modelapt.Repository{Suite: suite, Index: modelapt.Index(slices.Concat(lines...)...), Key: key}
	}
	return web{byGPUKey: {Data: key.Binary(t)}, stableKey: {Data: key.Armoured(t)}, radeon + "rocm.gpg.key": {Data: key.Armoured(t)}}.
		add(t, radeon+"apt/6.4", of("jammy", modelapt.ByLibrary("6.4.0.60400-47~22.04"))).
		add(t, radeon+"apt/7.2", of("jammy", modelapt.ByLibrary("7.2.0.70200-43~22.04"))).
		add(t, byGPU, of("stable", modelapt.ByGroup("7.14", "7.14.0-1", gpus...), modelapt.ByGroup("7.14", "7.14.1-1", gpus...))).
		add(t, stable, of("stable", modelapt.ByGroup("10.0", "10.0.0-1", gpus...), modelapt.ByGroup("10.1", "10.1.0-1", gpus...), modelapt.ByGroup("10.2", "10.2.0-1", gpus...)))
}

func TestByGroup(t *testing.T) {
	server := amd(t, modelapt.NewKey(t, packet.Config{}))
	one, both := list{"gfx942"}, list{byGPU + " stable main", stable + " stable main"}
	for name, c := range map[string]struct {
		request
		part, want string
	}{
		"hipBLAS for one GPU": {request{Release: "10.0", Require: list{"hipblas"}, Targets: one}, "", strings.Join(list{
			"base10.0", "blas-dev10.0", "blas-host10.0", "blas10.0-gfx942", "hipblas-common-dev10.0", "llvm-dev10.0", "llvm10.0", "math-common10.0", "profiler-base10.0",
			"runtime-dev10.0", "runtime10.0", "solver-host10.0", "solver10.0-gfx942", "sparse-host10.0", "sparse10.0-gfx942", "sysdeps10.0",
		}, "=10.0.0-1 ") + "=10.0.0-1"},
		"no library, and so no GPU":   {request{Release: "7.14"}, "runtime", "runtime-dev7.14=7.14.1-1 runtime7.14=7.14.1-1"},
		"a patch level":               {request{Release: "7.14.0", Require: list{"hipfft"}, Targets: one}, "gfx", "fft7.14-gfx942=7.14.0-1"},
		"a family's package":          {request{Release: "7.14", Require: list{"rocrand"}, Targets: list{"gfx1201", "gfx90a"}}, "gfx", "rand7.14-gfx120x=7.14.1-1 rand7.14-gfx90a=7.14.1-1"},
		"a stepping":                  {request{Release: "10.2", Require: list{"rocrand"}, Targets: list{"gfx1250-strict"}}, "gfx", "rand10.2-gfx1250=10.2.0-1"},
		"a generic target":            {request{Release: "7.14", Require: list{"rocrand"}, Targets: list{"gfx11-generic"}}, "gfx", "rand7.14-gfx1100=7.14.1-1 rand7.14-gfx1101=7.14.1-1"},
		"a whole group by hand":       {request{Release: "7.14", Added: list{"amdrocm-fft7.14"}, Targets: one}, "gfx", "fft7.14-gfx942=7.14.1-1"},
		"the latest of --apt":         {request{Apt: both, Trusted: true}, "sysdeps", "sysdeps10.2=10.2.0-1"},
		"a bound with --apt":          {request{Apt: both, Trusted: true, Require: list{"rocm<8"}}, "sysdeps", "sysdeps7.14=7.14.1-1"},
		"a package names the release": {request{Apt: both, Trusted: true, Added: list{"amdrocm-amdsmi10.1"}}, "sysdeps", "sysdeps10.1=10.1.0-1"},
		"a name without the release":  {request{Release: "10.1", Added: list{"amdrocm-amdsmi"}}, "amdsmi", "amdsmi=10.1.0-1 amdsmi10.1=10.1.0-1"},
		"AMD's name for one GPU":      {request{Release: "10.1", Added: list{"amdrocm10.1-gfx942"}}, "fft", "fft-host10.1=10.1.0-1 fft10.1-gfx942=10.1.0-1"},
		"AMD's name for every GPU":    {request{Release: "10.1", Added: list{"amdrocm10.1"}, Targets: one}, "fft", "fft-host10.1=10.1.0-1 fft10.1-gfx942=10.1.0-1"},
		"headers bring their library": {request{Release: "10.1", Added: list{"amdrocm-blas-dev10.1"}, Targets: one}, "blas",
			"blas-dev10.1=10.1.0-1 blas-host10.1=10.1.0-1 blas10.1-gfx942=10.1.0-1 hipblas-common-dev10.1=10.1.0-1"},
		"MIOpen needs no package for a GPU": {request{Release: "10.1", Require: list{"miopen"}, Targets: list{"gfx950"}}, "gfx",
			"blas10.1-gfx950=10.1.0-1 solver10.1-gfx950=10.1.0-1 sparse10.1-gfx950=10.1.0-1"},
		"a GPU that a library lacks": {request{Release: "7.14", Require: list{"rccl"}, Targets: list{"gfx950"}}, "",
			"amdrocm-rccl-host7.14 has no kernels for gfx950. It has them for gfx90a, gfx942, gfx1100, gfx1101, gfx120x, gfx1250. Choose from those with --amdgpu-targets"},
		"no GPU": {request{Release: "7.14", Require: list{"hipfft"}}, "",
			"amdrocm-fft-host7.14 has a package for each GPU, and no GPU is given. It has them for gfx90a, gfx942, gfx950, gfx1100, gfx1101, gfx120x, gfx1250. Choose from those with --amdgpu-targets"},
		"no such release": {request{Release: "7.15"}, "",
			"rocm==7.15 is asked for, but the repositories have ROCm 7.14.1, 7.14.0. Choose one of those, or name another repository with --apt"},
		"no such component": {request{Release: "7.2", Require: list{"libhipcxx"}}, "",
			"the repositories have no package for libhipcxx. Add a repository that has it with --apt, or name its package with --package in place of --require"},
		"no such package": {request{Release: "7.14", Added: list{"amdrocm-ftt7.14"}}, "",
			"--package names amdrocm-ftt7.14, which the repositories do not have. Did you mean amdrocm-fft7.14? Check the name, or add its repository with --apt"},
	} {
		lock, err := server.lock(t, io.Discard, lockgen.Options{Request: c.request})
		if got := spell(lock, err, c.part); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

// truths has, for some components, packages that hold their files or a library that they load. The sources are TheRock's
// package.json, and the packages' own lists up to 7.2. # stands for X.Y, and @ for the GPU.
var truths = map[string]struct{ byLibrary, byGroup string }{
	"hsakmt":          {"hsa-rocr-dev", "runtime-dev#"},
	"hipblas":         {"hipblas hipblas-dev hipblas-common-dev rocblas rocsolver", "blas-dev# blas-host# blas#-@ hipblas-common-dev# solver-host# math-common#"},
	"hipblaslt":       {"hipblaslt hipblaslt-dev hipblas-common-dev roctracer", "blas-dev# blas-host# blas#-@ hipblas-common-dev# profiler-base#"},
	"hipsolver":       {"hipsolver-dev rocsolver rocblas", "solver-dev# solver-host# solver#-@ blas-host# blas#-@ sparse-host# math-common#"},
	"hipsparse":       {"hipsparse-dev rocsparse", "sparse-dev# sparse-host# sparse#-@ blas-host#"},
	"hipfft":          {"hipfft-dev rocfft", "fft-dev# fft-host# fft#-@"},
	"hiprand":         {"hiprand-dev rocrand-dev", "rand-dev# rand-host# rand#-@"},
	"rocthrust":       {"rocthrust-dev rocprim-dev", "ccl-dev#"},
	"miopen":          {"miopen-hip-dev rocblas roctracer", "dnn-dev# dnn-host# dnn#-@ blas-host# blas#-@"},
	"rccl":            {"rccl-dev rocm-smi-lib roctracer", "rccl-dev# rccl-host# rccl#-@ amdsmi# profiler-base#"},
	"rocprofiler_sdk": {"rocprofiler-sdk hsa-amd-aqlprofile", "profiler-base#"},
	"rocdecode":       {"rocdecode rocdecode-dev", "decode# decode-dev#"},
	"rocjpeg":         {"rocjpeg rocjpeg-dev", "jpeg# jpeg-dev#"},
	"rpp":             {"rpp rpp-dev", "rpp# rpp-dev#"},
	"hipdnn":          {"", "dnn-dev# dnn-host#"},
	"hipfile":         {"", "hipfile# hipfile-dev#"},
	"hipthreads":      {"", "threads# ccl-dev#"},
	"hipify":          {"hipify-clang", "hipify#"},
}

func TestEveryComponentOfEveryRelease(t *testing.T) {
	server := amd(t, modelapt.NewKey(t, packet.Config{}))
	for release, isByGroup := range map[string]bool{"6.4": false, "7.2": false, "7.14": true, "10.1": true} {
		for _, c := range catalog.Components {
			if !isByGroup && catalog.Packages[c.Name].AMD == "" {
				continue
			}
			var notes strings.Builder
			lock, err := server.lock(t, &notes, lockgen.Options{Request: request{Release: release, Require: list{c.Name}, Targets: list{"gfx942"}}})
			if err != nil || strings.Contains(notes.String(), "Warning") {
				t.Fatalf("%s of %s: %v\n%s", c.Name, release, err, &notes)
			}
			want := truths[c.Name].byLibrary + " rocm-llvm rocm-device-libs hip-dev hip-runtime-amd"
			if isByGroup {
				want = strings.NewReplacer("#", release, "@", "gfx942").Replace(truths[c.Name].byGroup + " llvm# runtime# runtime-dev#")
			}
			got := " " + spell(lock, nil, "="+release+".")
			for _, name := range strings.Fields(want) {
				if !strings.Contains(got, " "+name+"=") {
					t.Errorf("%s of %s lacks %s:%s", c.Name, release, name, got)
				}
			}
			if strings.Count(got, "=") != len(lock.Packages) || strings.Count(got, "gfx") != strings.Count(got, "gfx942") {
				t.Errorf("%s of %s has packages of another release or GPU: %s", c.Name, release, spell(lock, nil, ""))
			}
		}
	}
}

func TestALibraryThatOnlyComesAlongMayLackAGPU(t *testing.T) {
	lines := append(modelapt.ByGroup("7.14", "1", "gfx942", "gfx950"), "tool 1; Depends: amdrocm-rccl-host7.14, amdrocm-dnn-host7.14")
	var notes strings.Builder
	lock, err := web{}.add(t, model, modelapt.Repository{Index: modelapt.Index(lines...)}).lock(t, &notes,
		lockgen.Options{Request: request{Apt: list{model + " stable main"}, Trusted: true, Added: list{"tool"}, Targets: list{"gfx950"}}})
	if got, want := spell(lock, err, "gfx"), "blas7.14-gfx950=1 solver7.14-gfx950=1 sparse7.14-gfx950=1"; got != want ||
		!strings.Contains(notes.String(), "Warning: amdrocm-rccl-host7.14 has no kernels for gfx950") || strings.Contains(notes.String(), "dnn") {
		t.Errorf("got %s, want %s, with:\n%s", got, want, &notes)
	}
}

func TestByLibrary(t *testing.T) {
	key := modelapt.NewKey(t, packet.Config{})
	index := modelapt.Index(
		"rocm-core 6.4.0.60400-47~22.04", "rocm-llvm 19; Depends: python3, libstdc++-5-dev | libstdc++-11-dev, rocm-core", "rocm-device-libs 1", "hipcc 1.1",
		"comgr 3", "hsa-rocr 1; Depends: libnuma1", "hip-runtime-amd 6.4; Depends: hsa-rocr (>= 1), comgr", "hip-dev 6.4; Depends: perl (>= 5), libfile-which-perl, hip-runtime-amd",
		"hipblas 2; Depends: rocblas (>= 4)", "hipblas-dev 2; Depends: hipblas (>= 2)", "hipblas-common-dev 1", "rocblas 4", "rocfft 1", "hipblas6.4.0 2")
	server := web{radeon + "rocm.gpg.key": {Data: key.Armoured(t)}}.
		add(t, radeon+"apt/6.4", modelapt.Repository{Suite: "jammy", Index: index, Key: key}).
		add(t, model, modelapt.Repository{Index: modelapt.Index("hipcc 5.7", "libamdhip64-dev 5.7", "libnuma1 2")})
	const before, after = "comgr=3 hip-dev=6.4 hip-runtime-amd=6.4 hipblas=2 hipblas-common-dev=1 hipblas-dev=2 hipcc=1.1 hsa-rocr=1 ",
		"rocblas=4 rocm-core=6.4.0.60400-47~22.04 rocm-device-libs=1 rocm-llvm=19"
	for name, c := range map[string]struct {
		request
		want string
	}{
		"by release":            {request{Release: "6.4.0", Require: list{"hipblas"}}, before + after},
		"beside a distribution": {request{Apt: list{model + " stable main", radeon + "apt/6.4 jammy main"}, Trusted: true, Require: list{"hipblas"}}, before + "libnuma1=2 " + after},
		"a bound that is unmet": {request{Release: "6.4", Require: list{"rocm>=7"}}, "rocm>=7 and rocm==6.4 is asked for, but the repositories have ROCm 6.4.0. Choose one of those, or name another repository with --apt"},
	} {
		lock, err := server.lock(t, io.Discard, lockgen.Options{Request: c.request})
		if got := spell(lock, err, ""); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAMDsKey(t *testing.T) {
	first, second := modelapt.NewKey(t, packet.Config{}), modelapt.NewKey(t, packet.Config{})
	options := lockgen.Options{Request: request{Release: "7.14"}}
	old, err := amd(t, first).lock(t, io.Discard, options)
	if err != nil || !slices.Equal(old.Fingerprints, list{first.Fingerprint()}) {
		t.Fatalf("got %+v and %v", old, err)
	}
	options.Old, options.Release = old, "7.14.0"
	_, err = amd(t, first).lock(t, io.Discard, options)
	modelgpu.Must(t, err)

	replaced, added := amd(t, second), amd(t, second)
	added[byGPUKey].Data = slices.Concat(first.Binary(t), second.Binary(t))
	for _, server := range []web{replaced, added} {
		_, err := server.lock(t, io.Discard, options)
		if err == nil || !strings.Contains(err.Error(), "key has changed: the lock records "+first.Fingerprint()) || !strings.Contains(err.Error(), second.Fingerprint()) {
			t.Errorf("a changed key gave %v", err)
		}
	}
	options.Keys, err = apt.ParseKeyring(second.Binary(t))
	modelgpu.Must(t, err)
	if lock, err := replaced.lock(t, io.Discard, options); err != nil || !slices.Equal(lock.Fingerprints, list{second.Fingerprint()}) {
		t.Errorf("with the new key named, got %+v and %v", lock, err)
	}
}

func TestReleases(t *testing.T) {
	for release, want := range map[string]string{
		"6.0": "apt/6.0 jammy main", "6.4.1": "apt/6.4.1 jammy main", "7.0.0": "apt/7.0 jammy main", "7.2.2": "apt/7.2.2 jammy main", "7.14": "packages-multi-arch/ubuntu2204 stable main", "10.2": "core/packages/ubuntu2204 stable main",
		"5.7": "", "6.5": "", "7.3": "", "7.13": "", "7": "", "latest": "", "7.14a": "",
	} {
		repository, err := lockgen.RepositoryOf(release)
		if want == "" && (err == nil || !strings.Contains(err.Error(), "--apt")) || want != "" && !strings.HasSuffix(repository.Source, "/"+want) {
			t.Errorf("%s: got %v and %v, want %q", release, repository, err, want)
		}
	}
}

func TestEveryComponentHasPackages(t *testing.T) {
	for _, c := range catalog.Components {
		onlyFromTheRock := c.Bundled || slices.Contains(list{"libhipcxx", "hipthreads", "hipdnn", "hipfile"}, c.Name)
		if row := catalog.Packages[c.Name]; row.Group == "" || (row.AMD == "") != onlyFromTheRock {
			t.Errorf("catalog.Packages has no row for %s, or a wrong one", c.Name)
		}
	}
}
