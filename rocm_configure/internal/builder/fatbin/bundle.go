package fatbin

import "encoding/binary"

const bundleMagic = "__CLANG_OFFLOAD_BUNDLE__"

// Entry is one part of a bundle. Its ID is a kind, a triple and a target.
type Entry struct {
	ID   string
	Code []byte
}

// Bundle returns what clang-offload-bundler would make of these entries. Starting that takes longer than all else in the action.
func Bundle(entries []Entry) []byte {
	const entrySize = 24
	le := binary.LittleEndian
	bundle := le.AppendUint64([]byte(bundleMagic), uint64(len(entries)))
	end := len(bundle)
	for _, entry := range entries {
		end += entrySize + len(entry.ID)
	}
	for _, entry := range entries {
		end += paddingAfter(end)
		for _, field := range []int{end, len(entry.Code), len(entry.ID)} {
			bundle = le.AppendUint64(bundle, uint64(field))
		}
		bundle, end = append(bundle, entry.ID...), end+len(entry.Code)
	}
	for _, entry := range entries {
		bundle = append(append(bundle, make([]byte, paddingAfter(len(bundle)))...), entry.Code...)
	}
	return bundle
}

func paddingAfter(size int) int { return -size & (alignment - 1) }
