package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// onSid is the program on Debian sid's ROCm.
type onSid struct {
	devenv.Machine
	scratch, program string
}

func newOnSid(scratch string) (onSid, error) {
	sid, err := devenv.Sid()
	if err != nil {
		return onSid{}, err
	}
	program, err := devenv.BuildProgram(scratch)
	return onSid{sid, scratch, program}, err
}

func (s onSid) generate(out string, prefixes ...string) contender {
	c := contender{Argv: []string{s.program, "generate", "--out", out, "--amdgpu-targets=gfx90a"}, Clear: out}
	for _, prefix := range prefixes {
		c.Argv = append(c.Argv, "--rocm-path="+prefix)
	}
	return c
}

// newPrefix returns a prefix to put more files in: the tree of links to sid's ROCm that generate writes.
func (s onSid) newPrefix(name string) (string, error) {
	_, err := output(s.Command(s.scratch, nil, s.generate(name).Argv...))
	return filepath.Join(s.scratch, name, "rocm", "rocm_dist"), err
}

func benchGenerate(scratch string) ([]figure, error) {
	sid, err := newOnSid(scratch)
	if err != nil {
		return nil, err
	}
	const project = "cmake_minimum_required(VERSION 3.21)\nproject(x LANGUAGES CXX HIP)\n"
	if err := os.WriteFile(filepath.Join(scratch, "CMakeLists.txt"), []byte(project), 0o644); err != nil {
		return nil, err
	}
	ours := sid.generate("out")
	ours.Runs = 20
	cmake := contender{Argv: []string{"cmake", "-S", ".", "-B", "build", "-DCMAKE_HIP_ARCHITECTURES=gfx90a"}, Clear: "build"}
	results, err := sideBySide(sid.Machine, scratch, 3, cmake, ours)
	if err != nil {
		return nil, err
	}
	return []figure{
		ratio("CMake's HIP project / generate, on sid", results[0], results[1], atLeast(100)),
		memory("generate's memory", results[1], atMost(30)),
	}, nil
}

func benchUnrelatedFiles(scratch string) ([]figure, error) {
	sid, err := newOnSid(scratch)
	if err != nil {
		return nil, err
	}
	bare, bareErr := sid.newPrefix("bare")
	crowded, err := sid.newPrefix("full")
	if err := errors.Join(bareErr, err); err != nil {
		return nil, err
	}
	// They lie in the very directories that the probe searches.
	patterns := []string{"other%d", "bin/other%d", "include/other%d.h", "lib/libother%d.so", "share/other%d"}
	for i := range 100_000 {
		if err := os.WriteFile(filepath.Join(crowded, fmt.Sprintf(patterns[i%len(patterns)], i)), nil, 0o644); err != nil {
			return nil, err
		}
	}
	results, err := sideBySide(sid.Machine, scratch, 150, sid.generate("out", crowded), sid.generate("out", bare))
	if err != nil {
		return nil, err
	}
	return []figure{ratio("100,000 unrelated files / none", results[0], results[1], atMost(1.1))}, nil
}

func benchPrefixes(scratch string) ([]figure, error) {
	sid, err := newOnSid(scratch)
	if err != nil {
		return nil, err
	}
	rocm, err := sid.newPrefix("rocm")
	if err != nil {
		return nil, err
	}
	soname, err := os.Readlink(filepath.Join(rocm, "lib/libhipsparse.so"))
	if err != nil {
		return nil, err
	}
	// Each is a package with a real library. HIP's comes last, so that every search passes all the others.
	var prefixes []string
	for i := range 199 {
		prefix := filepath.Join(scratch, "package"+strconv.Itoa(i))
		prefixes = append(prefixes, prefix)
		for _, name := range []string{"include/hipsparse", "lib/" + soname} {
			link := filepath.Join(prefix, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(filepath.Join(rocm, name), link)); err != nil {
				return nil, err
			}
		}
	}
	prefixes = append(prefixes, rocm)
	results, err := sideBySide(sid.Machine, scratch, 15, sid.generate("out", prefixes...), sid.generate("out", prefixes[180:]...))
	if err != nil {
		return nil, err
	}
	return []figure{ratio("200 prefixes / 20", results[0], results[1], atMost(10))}, nil
}

// hostROCm has the paths of rocm_configure, the host's rocSPARSE and its LLVM's programs.
type hostROCm struct{ program, rocsparse, llvm string }

func probeHost(scratch string) (hostROCm, error) {
	if err := devenv.HostROCm(); err != nil {
		return hostROCm{}, err
	}
	program, err := devenv.BuildProgram(scratch)
	if err != nil {
		return hostROCm{}, err
	}
	probed, err := output(devenv.Host().Command(scratch, nil, program, "probe", "--json", "--require=rocsparse"))
	if err != nil {
		return hostROCm{}, err
	}
	var install struct {
		Components map[string]struct{ Library string }
		LLVM       struct {
			BinDir string `json:"bin_dir"`
		}
	}
	err = json.Unmarshal([]byte(probed), &install)
	return hostROCm{program, install.Components["rocsparse"].Library, install.LLVM.BinDir}, err
}

func benchInspect(scratch string) ([]figure, error) {
	host, err := probeHost(scratch)
	if err != nil {
		return nil, err
	}
	results, err := sideBySide(devenv.Host(), scratch, 5,
		contender{Argv: []string{"roc-obj-ls", host.rocsparse}}, contender{Argv: []string{host.program, "inspect", host.rocsparse}, Runs: 10})
	if err != nil {
		return nil, err
	}
	if theirs, ours := targetsIn(results[0].Output), targetsIn(results[1].Output); ours == nil || !slices.Equal(theirs, ours) {
		err = fmt.Errorf("roc-obj-ls lists %v, but inspect lists %v", theirs, ours)
	}
	return []figure{
		ratio("roc-obj-ls / inspect, on librocsparse", results[0], results[1], atLeast(10)),
		memory("inspect's memory", results[1], atMost(100)),
	}, err
}

var targetID = regexp.MustCompile(`gfx[0-9][\w:+-]*`)

func targetsIn(text string) []string {
	targets := targetID.FindAllString(text, -1)
	slices.Sort(targets)
	return slices.Compact(targets)
}
