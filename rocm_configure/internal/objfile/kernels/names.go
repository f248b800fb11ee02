package kernels

import "github.com/ianlancetaylor/demangle"

const (
	// A name may double in length with each few bytes of its mangled form. It is cut at 2^longestNameBits.
	longestNameBits = 16
	// maxRemembered is how many bytes of names are kept.
	maxRemembered = 16 << 20
)

// Names demangles names, and remembers the latest: a file has each kernel once for every GPU. The zero value is ready.
type Names struct {
	known map[string]string
	size  int
}

// Demangle returns a name in the style of llvm-cxxfilt. One that is not mangled stays as it is.
func (n *Names) Demangle(name string) string {
	if plain, found := n.known[name]; found {
		return plain
	}
	if n.known == nil || n.size > maxRemembered {
		n.known, n.size = map[string]string{}, 0
	}
	plain := name
	if len(name) < 1<<longestNameBits {
		plain = demangle.Filter(name, demangle.LLVMStyle, demangle.NoRust, demangle.NoClones, demangle.MaxLength(longestNameBits))
	}
	const entrySize = 64
	n.known[name], n.size = plain, n.size+len(name)+len(plain)+entrySize
	return plain
}
