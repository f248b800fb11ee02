package settings

import (
	"maps"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestLinksStayInsideTheArchive(t *testing.T) {
	read := func(links string) (map[string]string, bool) {
		archive, faults := ArchiveOnly(host.New(modelgpu.Machine("").View("ROCM_DISTRO_LINKS="+links)), Module{URLs: []string{"u"}, SHA256: strings.Repeat("a", 64)})
		return archive.Links, faults.Failed()
	}
	if links, failed := read(" a/lib : lib,, llvm:a/../b ,"); failed || !maps.Equal(links, map[string]string{"lib": "a/lib", "a/../b": "llvm"}) {
		t.Errorf("got %v, %v", links, failed)
	}
	for _, bad := range []string{"../out:lib", "lib:../out", "/etc:lib", "lib:/etc", "a/../..:lib", "lib", ":lib"} {
		if links, failed := read(bad); !failed || len(links) > 0 {
			t.Errorf("%q was taken as %v", bad, links)
		}
	}
}
