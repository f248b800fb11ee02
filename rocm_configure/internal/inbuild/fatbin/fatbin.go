// Package fatbin writes the assembly that joins a bundle of device code to host objects compiled without it.
package fatbin

import (
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"strings"
)

// deviceLinkMarker is a symbol that libraries with relocatable device code ask for, so that a link
// without a device link fails with words that name the fix.
const deviceLinkMarker = "rdc_library_must_be_linked_by_hip_binary_or_hip_test"

// Stub returns assembly that embeds the file bundle for the compilation units with these IDs.
//
// From clang 19, a host object refers to its bundle and to a handle by names with the hash of its ID.
// Before, all refer to __hip_fatbin, which only a device link may define: there is one in a binary.
func Stub(bundle string, unitIDs []string, deviceLink bool) string {
	var bundles, handles []string
	for _, id := range unitIDs {
		bundles = append(bundles, "__hip_fatbin_"+hash(id))
		handles = append(handles, "__hip_gpubin_handle_"+hash(id))
	}
	var s strings.Builder
	s.WriteString(".section .hip_fatbin,\"a\",%progbits\n.p2align 12\n")
	if deviceLink {
		bundles = append(bundles, "__hip_fatbin", deviceLinkMarker)
	}
	define(&s, bundles)
	fmt.Fprintf(&s, ".incbin \"%s\"\n", strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(bundle))
	if deviceLink {
		s.WriteString(".section .hip_gpubin_handle,\"aw\",%progbits\n.p2align 3\n")
		define(&s, handles)
		s.WriteString(".zero 8\n")
	}
	s.WriteString(".section .note.GNU-stack,\"\",%progbits\n")
	return s.String()
}

func define(s *strings.Builder, symbols []string) {
	for _, symbol := range symbols {
		fmt.Fprintf(s, ".globl %[1]s\n.protected %[1]s\n.type %[1]s,%%object\n%[1]s:\n", symbol)
	}
}

// hash is clang's ASTContext::getCUIDHash.
func hash(unitID string) string {
	sum := md5.Sum([]byte(unitID))
	return fmt.Sprintf("%x", binary.LittleEndian.Uint64(sum[:]))
}
