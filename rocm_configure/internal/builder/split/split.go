// Package split divides a compiler's job into its front end, which writes bitcode, and its back end, which
// optimises that and makes machine code. It does so only where the two make what the one job does.
package split

import (
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// Halves are the two jobs that stand in for one.
type Halves struct{ FrontEnd, BackEnd clang.Job }

// Divide returns a job's halves, which meet in the file bitcode. unknown are its options that are not known to allow that.
func Divide(job clang.Job, bitcode string) (halves Halves, unknown []string) {
	front, back := slices.Clone(job[:2]), slices.Clone(job[:2])
	for _, option := range optionsOf(job) {
		switch {
		case slices.Contains(results, option[0]):
			back = append(back, option...)
		case option.isIn(ofTheSource):
			front = append(front, option...)
		default:
			front, back = append(front, option...), append(back, option...)
			if !option.isHarmless() {
				unknown = append(unknown, option.String())
			}
		}
	}
	// Without the order of each value's uses, the optimiser would make other code.
	front = append(front, "-emit-llvm-bc", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", bitcode)
	return Halves{append(front, job[len(job)-3:]...), append(back, "-x", "ir", bitcode)}, unknown
}
