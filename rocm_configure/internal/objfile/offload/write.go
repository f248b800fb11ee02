package offload

// Alignment is that of a bundle in a program, and of a code object in a bundle.
const Alignment = 4096

// BundleEntry is one part of a bundle. Its ID is a kind, a triple and a target.
type BundleEntry struct {
	ID   string
	Code []byte
}

// Bundle returns what clang-offload-bundler would make of these entries. Starting that takes longer than all else in the action.
func Bundle(entries []BundleEntry) []byte {
	bundle := le.AppendUint64([]byte(bundleMagic), uint64(len(entries)))
	end := len(bundle)
	for _, entry := range entries {
		end += bundleEntrySize + len(entry.ID)
	}
	for _, entry := range entries {
		end += PaddingAfter(end)
		for _, field := range []int{end, len(entry.Code), len(entry.ID)} {
			bundle = le.AppendUint64(bundle, uint64(field))
		}
		bundle, end = append(bundle, entry.ID...), end+len(entry.Code)
	}
	for _, entry := range entries {
		bundle = append(append(bundle, make([]byte, PaddingAfter(len(bundle)))...), entry.Code...)
	}
	return bundle
}

// PaddingAfter returns how many bytes lie between this size and the next Alignment.
func PaddingAfter(size int) int { return -size & (Alignment - 1) }
