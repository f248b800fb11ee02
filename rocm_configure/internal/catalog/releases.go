package catalog

import "github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"

// OldestClang is the first clang with the options that split a HIP compile.
const OldestClang = 15

// releaseClangs lists, newest first, the clang that came with each release of HIP.
var releaseClangs = []struct {
	since version.Version
	clang int
}{
	{version.Version{Major: 7, Minor: 2}, 22},
	{version.Version{Major: 7}, 20},
	{version.Version{Major: 6, Minor: 4}, 19},
	{version.Version{Major: 6, Minor: 2}, 18},
	{version.Version{Major: 5, Minor: 7}, 17},
	{version.Version{Major: 5, Minor: 3}, 15},
}

// ClangOfRelease returns the major version of the clang that AMD shipped with this HIP, or 0.
func ClangOfRelease(hip version.Version) int {
	for _, release := range releaseClangs {
		if hip.Compare(release.since) >= 0 {
			return release.clang
		}
	}
	return 0
}

// FirstTheRockRelease is where ROCm's version stops following HIP's.
var FirstTheRockRelease = version.Version{Major: 7, Minor: 9}

// Distribution is an archive that ROCM_DISTRO_VERSION can name.
type Distribution struct{ URL, SHA256 string }

const theRockTarball = "https://repo.amd.com/rocm/tarball/therock-dist-linux-"

// Distributions has the names that XLA knows.
var Distributions = map[string]Distribution{
	"rocm_latest_multiarch": {
		"https://stable.repo.amd.com/rocm/core/tarball/therock-dist-linux-multiarch-10.2.0.tar.gz",
		"6ac0b54de1a410b9727c37607c4c2cb6b4795c3db0a9b01393bccc8d8d01e87b",
	},
	"rocm_7.13.0_gfx94X": {theRockTarball + "gfx94X-dcgpu-7.13.0.tar.gz", "db5543de096fb175ff2ece19dacc28b2a3201df48b38051cc505e508d84e35ab"},
	"rocm_7.13.0_gfx908": {theRockTarball + "gfx908-7.13.0.tar.gz", "5d84753a8d8895ff2f6137a2a922ee8f36ce9c2e01b60a99d3ee776a683bfc34"},
	"rocm_7.13.0_gfx90a": {theRockTarball + "gfx90a-7.13.0.tar.gz", "b2d3c49ef936b3b24b10a25bae3e60df7ccc9c5134095a080bbc721d5062b4c7"},
}
