package resolve_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/download"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/resolve"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
	"github.com/rules-rocm/rules_rocm/tools/modelapt"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// sidIndex reads Debian's real index, with its real signature.
func sidIndex(t *testing.T) *apt.Index {
	t.Helper()
	dir, err := devenv.SidIndex()
	modelgpu.Must(t, err)
	keyring, err := os.ReadFile(devenv.DebianKeyring)
	modelgpu.Must(t, err)
	keys, err := apt.ParseKeyring(keyring)
	modelgpu.Must(t, err)
	source, err := apt.ParseSource(modelapt.Serve(t, http.FileServer(http.Dir(dir))) + " sid main")
	modelgpu.Must(t, err)
	index := apt.NewIndex(catalog.DebianArchitecture)
	signer, err := index.Fetch(download.New(new(strings.Builder)), source, apt.Policy{Keys: keys, Trusted: true, Now: time.Now()})
	if err != nil || signer == "" {
		t.Fatalf("signed by %q: %v", signer, err)
	}
	return index
}

func TestAgreesWithAptOnDebian(t *testing.T) {
	if testing.Short() {
		t.Skip("needs apt and Debian's index")
	}
	answers, err := devenv.AptAnswers(catalog.HostPackages)
	if devenv.MaySkip(err) {
		t.Skip(err)
	}
	modelgpu.Must(t, err)
	if len(answers["hipcc"]) == 0 || len(answers["libhipblas-dev"]) == 0 {
		t.Fatalf("apt has no answer for the compiler or hipBLAS: %q", answers)
	}
	index, refused := sidIndex(t), 0
	rules := resolve.Rules{OfHost: catalog.HostPackages.MatchString, Unwanted: func(_, _ string) bool { return false }}
	for name, want := range answers {
		result, err := resolve.Resolve(index, []string{name}, rules)
		if want == nil {
			// What apt cannot install has a dependency that the index lacks, which we leave to the host, or one at a wrong version.
			lacking := func(need string) bool { return !index.Has(strings.Fields(need)[0]) }
			if refused++; err == nil && !slices.ContainsFunc(result.OfHost, lacking) {
				t.Errorf("apt cannot install %s, but we see no fault", name)
			}
			continue
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, slices.Sorted(slices.Values(spell(result)))); diff != "" {
			t.Errorf("%s (-apt +ours):\n%s", name, diff)
		}
	}
	t.Logf("%d packages, of which apt cannot install %d", len(answers), refused)
}
