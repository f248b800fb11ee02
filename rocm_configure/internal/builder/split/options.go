package split

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// clang ignores the options of the language when it reads bitcode, though its back end follows some of them, such as
// -ffp-contract=fast. Other options make the back end read or write files, or name its input in the result. So only
// those below are split. In the lists, a name that ends in * stands for all that start with it.
var (
	// results say what the job makes.
	results = []string{"-emit-obj", "-emit-llvm-bc", "-emit-llvm-uselists", "-o"}

	// ofTheSource say what is read, and must be no part of the back end's key.
	ofTheSource = strings.Fields(`
		-D* -U* -I* -iquote -isystem -idirafter -internal-isystem -internal-externc-isystem -c-isystem -cxx-isystem -isysroot -resource-dir
		-include -imacros -ivfsoverlay -nostdsysteminc -nostdinc++ -nobuiltininc -fmacro-prefix-map=* -ffile-reproducible -fno-file-reproducible
		-mlink-builtin-bitcode -cuid=* -std=*`)

	// harmless act only in the front end, or act alike in both kinds of back end.
	harmless = strings.Fields(`
		-triple -target-cpu -target-feature -target-abi -tune-cpu -aux-triple -aux-target-cpu -aux-target-feature -main-file-name
		-O* -vectorize-loops -vectorize-slp -funroll-loops -fno-unroll-loops -flto=full -flto-unit --offload-new-driver
		-mrelocation-model -pic-level -pic-is-pie -fhalf-no-semantic-interposition -fno-plt -mcmodel=* -mlarge-data-threshold=* -mrelax-all -enable-tlsdesc -mfpmath
		-mframe-pointer=* -funwind-tables=* -ffunction-sections -fdata-sections -faddrsig
		-stack-protector -stack-protector-buffer-size -fstack-clash-protection -fcf-protection=* -ftrivial-auto-var-init=*
		-fvisibility -fvisibility=* -fvisibility-inlines-hidden -fapply-global-visibility-to-externs
		-fexceptions -fcxx-exceptions -fno-rtti -fwrapv -fwrapv-pointer -relaxed-aliasing -fno-signed-char -fclang-abi-compat=* -pthread
		-fno-threadsafe-statics -fsized-deallocation -fno-sized-deallocation -faligned-allocation -fno-implicit-modules
		-fno-delete-null-pointer-checks -fmerge-all-constants -ftemplate-depth* -ftemplate-backtrace-limit* -fconstexpr-* -fbracket-depth*
		-fmath-errno -ffp-contract=off -ffp-contract=on -ffp-contract=fast-honor-pragmas -fdenormal-fp-math-f32=*
		-munsafe-fp-atomics -fatomic-* -mcode-object-version=* -mprintf-kind=* --gpu-max-threads-per-block=* -fgpu-rdc -fgpu-default-stream=*
		-fgpu-approx-transcendentals -fcuda-approx-transcendentals -fno-hip-fp32-correctly-rounded-divide-sqrt -fno-offload-uniform-block
		-debug-info-kind=* -dwarf-version=* -debugger-tuning=* -gno-column-info -gkey-instructions
		-fdebug-compilation-dir=* -fcoverage-compilation-dir=* -fdebug-prefix-map=* -fcoverage-prefix-map=*
		-W* -w -pedantic -pedantic-errors -ferror-limit -fcolor-diagnostics -fmessage-length=* -fno-caret-diagnostics -fno-spell-checking`)

	// takeAValue have it as the next argument.
	takeAValue = strings.Fields(`
		-D -U -I -iquote -isystem -idirafter -internal-isystem -internal-externc-isystem -c-isystem -cxx-isystem -isysroot -resource-dir
		-include -imacros -ivfsoverlay -mlink-builtin-bitcode -o -mllvm
		-triple -target-cpu -target-feature -target-abi -tune-cpu -aux-triple -aux-target-cpu -aux-target-feature -main-file-name
		-mrelocation-model -pic-level -mfpmath -stack-protector -stack-protector-buffer-size -fvisibility -ferror-limit
		-ftemplate-depth -ftemplate-backtrace-limit -fconstexpr-depth -fconstexpr-steps -fbracket-depth`)
)

// option is one of the compiler proper, with its value. The value of an unknown option counts as another.
type option []string

func optionsOf(job clang.Job) (all []option) {
	for args := job[2 : len(job)-3]; len(args) > 0; {
		size := 1
		if len(args) > 1 && slices.Contains(takeAValue, args[0]) {
			size = 2
		}
		all, args = append(all, option(args[:size])), args[size:]
	}
	return all
}

func (o option) String() string { return strings.Join(o, " ") }

func (o option) isIn(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		prefix, isPrefix := strings.CutSuffix(name, "*")
		return o[0] == name || isPrefix && strings.HasPrefix(o[0], prefix)
	})
}

func (o option) isHarmless() bool {
	if o[0] == "-mllvm" {
		// Some releases have one that links the device libraries again after the optimiser.
		return !strings.Contains(o.String(), "link") && len(FilesIn(o)) == 0
	}
	// The job is passed on as JSON, which holds no other bytes.
	return o.isIn(harmless) && utf8.ValidString(o.String())
}

// FilesIn returns the files that arguments name, alone or as a value.
func FilesIn(args []string) (files []string) {
	for _, arg := range args {
		for part := range strings.FieldsFuncSeq(arg, func(c rune) bool { return strings.ContainsRune("=,@", c) }) {
			if info, err := os.Stat(part); err == nil && info.Mode().IsRegular() {
				files = append(files, part)
			}
		}
	}
	return files
}
