package probe

import "github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"

// findFiles returns the programs and version files for the link tree, each from the first prefix that has it.
func findFiles(at site, hipVersionFile string) map[string]string {
	files := map[string]string{}
	for _, name := range catalog.PlainFiles() {
		if paths := at.files(at.prefixes, name); len(paths) > 0 {
			files[name] = at.host.Reach(paths[0])
		}
	}
	if hipVersionFile != "" {
		files[catalog.HIPVersionFiles[0]] = at.host.Reach(hipVersionFile)
	}
	return files
}
