package host

import "strings"

// IncludeSearchList returns the directories for #include <...> that gcc or clang has printed under -v.
func IncludeSearchList(printed string) (dirs []string) {
	_, list, _ := strings.Cut(printed, "#include <...> search starts here:\n")
	list, _, _ = strings.Cut(list, "End of search list.")
	for line := range strings.Lines(list) {
		dirs = append(dirs, strings.TrimSpace(line))
	}
	return dirs
}
