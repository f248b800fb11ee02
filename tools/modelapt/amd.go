package modelapt

import (
	"fmt"
	"strings"
)

// ByGroup returns a model of AMD's packages from 7.14, each a line as for Control. Their names and
// dependencies follow the packaging in AMD's TheRock. dnn has no package for the last of gpus.
func ByGroup(series, version string, gpus ...string) []string {
	var lines []string
	// In a name, ~ stands for "amdrocm-", and # for the series.
	add := func(name string, depends ...string) {
		for i, other := range depends {
			if strings.HasPrefix(other, "~") {
				depends[i] += " (= " + version + ")"
			}
		}
		line := fmt.Sprintf("%s %s; Depends: %s", name, version, strings.Join(append(depends, "libc6"), ", "))
		lines = append(lines, strings.NewReplacer("~", "amdrocm-", "#", series).Replace(line))
	}
	add("~sysdeps#")
	add("~base#", "python3", "~runtime#")
	add("~llvm#", "libstdc++-11-dev | libstdc++-13-dev", "~sysdeps#", "~runtime#")
	add("~llvm-dev#", "~llvm#")
	add("~runtime#", "~sysdeps#", "~base#", "~llvm#")
	add("~runtime-dev#", "~runtime#", "~llvm-dev#")
	add("~runtime-dev", "~runtime-dev#")
	add("~profiler-base#", "~runtime#")
	add("~hipblas-common-dev#")
	add("~ccl-dev#")
	for _, group := range [][]string{{"blas", "solver"}, {"solver", "sparse"}, {"sparse", "blas"}, {"fft"}, {"rand"}, {"dnn", "blas"}} {
		name, host, all := "~"+group[0], []string{"~runtime#", "~profiler-base#"}, []string{}
		for _, other := range group[1:] {
			host = append(host, "~"+other+"-host#")
		}
		add(name+"-host#", host...)
		for i, gpu := range gpus {
			if group[0] == "dnn" && i == len(gpus)-1 {
				continue
			}
			depends := []string{name + "-host#"}
			for _, other := range group[1:] {
				depends = append(depends, "~"+other+"#-"+gpu)
			}
			add(name+"#-"+gpu, depends...)
			all = append(all, name+"#-"+gpu)
		}
		add(name+"#", append(all, name+"-host#")...)
		add(name, name+"#")
		// The worse case: the headers ask for the name that stands for every GPU.
		add(name+"-dev#", name+"#")
	}
	return lines
}
