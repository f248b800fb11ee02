package pch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

const instantiatedSuffix = ".instantiated"

// probe is a source that shows the state which a header leaves behind: its pragmas in the code,
// and their stacks in the warnings. The product of complex numbers calls a function that no source names.
const probe = `%s
struct __rules_rocm_layout { char __first; double __wide; int __bits : 3; char __more : 2; virtual void __key(); };
void __rules_rocm_layout::__key() {}
int __rules_rocm_zero, __rules_rocm_size = sizeof(__rules_rocm_layout);
extern const int __rules_rocm_count = __COUNTER__;
extern int* const __rules_rocm_address = &__rules_rocm_size;
__attribute__((device)) int __rules_rocm_of_the_device = 1;
__attribute__((host, device)) float __rules_rocm_compute(float __a, float __b, _Complex float __c) { return __a * __b + __a / __b + __real__(__c * __c); }
`

// audit returns Unfit unless clang shows that the header keeps all that matters to every source. It gives each of
// chain, which ends in h, the declarations that matter to some. It returns the names that the header declares.
func (h *Header) audit(r clang.Runner, rest clang.Job, chain []*Header) (names map[string]bool, err error) {
	r.Verbose = false
	text, err := h.readText()
	if err != nil {
		return nil, err
	}
	source, err := r.Write("probe.hip", fmt.Sprintf(probe, pops(text.pushed)))
	if err != nil {
		return nil, err
	}
	job := reading(plainlyPrinting(rest), h.Includes, source)
	// Without -sys-header-deps, clang lists the files that are not the system's.
	listed := filepath.Join(r.Dir, "warned.d")
	var (
		with, without outcome
		all           sync.WaitGroup
	)
	all.Add(2)
	go func() { defer all.Done(); with = outcomeOf(r, h.into(job), "with.ll") }()
	go func() {
		defer all.Done()
		without = outcomeOf(r, job.With("-dependency-file", listed, "-MT", "reads"), "without.ll")
	}()
	tree, dumpErr := h.dump(r, rest)
	all.Wait()

	switch loss := tree.loss(); {
	case without.code == "" || dumpErr != nil:
		return nil, Unfit("it does not compile on its own")
	case loss != "":
		return nil, Unfit(loss)
	case with.code != without.code:
		return nil, Unfit("clang would make other code of it, as it does where it defines variables or functions in several namespaces")
	case !slices.Equal(with.messages, without.messages):
		return nil, Unfit("clang would give other warnings after it")
	}
	if err := keepMacros(chain, minus(with.failedPops, without.failedPops), text.annotated); err != nil {
		return nil, err
	}
	warned, err := clang.ReadDependencies(listed)
	if err != nil {
		return nil, err
	}
	for i, path := range warned {
		warned[i] = filepath.Base(path)
	}
	return tree.names, watchAll(r, rest, chain, tree.watched(!job.ForHost(), warned))
}

// dump reads the header plainly. A precompiled one does not list the members that clang has added to the classes of its base.
func (h *Header) dump(r clang.Runner, rest clang.Job) (*ast, error) {
	tree := newAST()
	before, beforeErr := r.Write("before.h", quietly+canaries)
	end, endErr := r.Write("end.hip", "extern int "+endOfHeader+";\n")
	if err := errors.Join(beforeErr, endErr); err != nil {
		return tree, err
	}
	job := reading(plainlyPrinting(rest), append([]string{before}, h.Includes...), end).With("-w", "-ast-dump")
	return tree, r.Stream(job, 0, func(line string) bool {
		tree.read(line)
		return true
	})
}

// outcome is what clang makes of a source. code is empty where it failed.
type outcome struct {
	code                 string
	messages, failedPops []string
}

// message leaves out the file, which a precompiled header knows by another path.
var message = regexp.MustCompile(`(?m)\d+:\d+: (?:warning|error): .*`)

func outcomeOf(r clang.Runner, job clang.Job, name string) outcome {
	file := filepath.Join(r.Dir, name)
	printed, err := r.Capture(job.With("-emit-llvm", "-disable-llvm-passes", "-o", file), "")
	code, readErr := os.ReadFile(file)
	if errors.Join(err, readErr) != nil {
		return outcome{}
	}
	o := outcome{code: string(code)}
	for _, text := range message.FindAllString(printed, -1) {
		if _, stack, isPop := strings.Cut(text, failedPop); isPop {
			o.failedPops = append(o.failedPops, stack)
		} else {
			o.messages = append(o.messages, text)
		}
	}
	return o
}

// watchAll gives the headers their watched declarations, once the canaries have shown that this clang tells of a use.
func watchAll(r clang.Runner, rest clang.Job, chain []*Header, watched []watch) error {
	const unknown = Unfit("this clang does not show what a precompiled header loses")
	isCanary := func(w watch) bool { return w.Name == canary }
	at := slices.IndexFunc(watched, isCanary)
	if at < 0 {
		return unknown
	}
	sings := watched[at]
	watched = slices.DeleteFunc(watched, func(w watch) bool { return isCanary(w) || w.Name == endOfSource })
	if len(watched) == 0 {
		return nil
	}
	for _, h := range chain {
		h.Watched, h.Instantiated = watched, h.Path+instantiatedSuffix
		job := h.precompiling(rest, h.Instantiated).With("-fpch-instantiate-templates")
		if h.base != nil {
			job = job.With("-include-pch", cmp.Or(h.base.Instantiated, h.base.Path))
		}
		if _, err := r.Capture(job, ""); err != nil {
			return Unfit("its templates do not compile on their own")
		}
	}
	h := chain[len(chain)-1]
	source, err := r.Write("canary.hip", callsCanary)
	if err != nil {
		return err
	}
	switch found, _ := h.firstWatched(r, reading(rest, h.Includes, source), append(slices.Clone(watched), sings), 0); {
	case found == nil:
		return unknown
	case *found != sings:
		return Unfit(found.Loss)
	}
	return nil
}
