package bridge

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// ask runs a step as a repository rule does, and returns the repository and the response.
func ask(t *testing.T, name string, module settings.Module, environ map[string]string) (string, response) {
	t.Helper()
	return send(t, name, request{Module: module, Installs: map[string]settings.Module{settings.DefaultInstall: module}, Environ: environ})
}

func send(t *testing.T, name string, r request) (string, response) {
	t.Helper()
	r.Dir, r.Module.Workspace = t.TempDir(), "/work"
	content, err := json.Marshal(r)
	modelgpu.Must(t, err)
	file := modelgpu.Write(t, filepath.Join(t.TempDir(), "step.json"), content)
	modelgpu.Must(t, Run([]string{name, file}))
	content, err = os.ReadFile(file)
	modelgpu.Must(t, err)
	var answer response
	modelgpu.Must(t, json.Unmarshal(content, &answer))
	if answer.Failure != "" {
		t.Fatal(answer.Failure)
	}
	return r.Dir, answer
}

func writeHIP(t *testing.T, prefix string) string {
	modelgpu.Write(t, filepath.Join(prefix, "include/hip/hip_version.h"), nil)
	return prefix
}

var pin = settings.Module{URLs: []string{"https://me:hunter2@rocm.invalid/rocm.tar?sig=hunter2"}, SHA256: strings.Repeat("a", 64)}

func TestArchiveIsAskedForAndThenNotWatched(t *testing.T) {
	dir, first := ask(t, "repository", pin, nil)
	if entries, _ := os.ReadDir(dir); first.Archive == nil || len(entries) > 0 {
		t.Fatalf("it asked for %v, and wrote %v", first.Archive, entries)
	}
	unpacked := pin
	unpacked.ArchiveRepository = t.TempDir()
	_, described := ask(t, "archive", pin, nil)
	note, _ := json.Marshal(described.PublicArchive)
	modelgpu.Write(t, filepath.Join(unpacked.ArchiveRepository, "archive.json"), note)
	writeHIP(t, filepath.Join(unpacked.ArchiveRepository, "root"))

	dir, second := ask(t, "repository", unpacked, nil)
	if _, err := os.Stat(filepath.Join(dir, "rocm/rocm_dist/include/hip/hip_version.h")); err != nil || second.Archive != nil {
		t.Errorf("it asked for %v: %v", second.Archive, err)
	}
	for _, path := range slices.Concat(second.Inputs.Paths, second.Inputs.Listings) {
		if host.Within(path, unpacked.ArchiveRepository) {
			t.Errorf("%s is watched", path)
		}
	}
}

func TestStoredDirectoryIsLinkedAndWatched(t *testing.T) {
	stored, _ := ask(t, "repository", settings.Module{ROCmPaths: []string{writeHIP(t, t.TempDir())}}, nil)
	module := pin
	module.GeneratedDir = stored
	dir, answer := ask(t, "repository", module, map[string]string{"TF_ROCM_CONFIG_REPO": stored, "TF_ROCM_AMDGPU_TARGETS": "gfx908", "TF_ROCM_RBE_POOL": "mine"})
	if target, _ := os.Readlink(filepath.Join(dir, "rocm/BUILD.bazel")); target != stored+"/rocm/BUILD.bazel" || answer.Archive != nil {
		t.Errorf("it links to %q, and asked for %v", target, answer.Archive)
	}
	if !slices.Contains(answer.Inputs.Paths, stored+"/rocm/config.bzl") || !slices.Contains(answer.Inputs.Variables, "TF_ROCM_AMDGPU_TARGETS") {
		t.Errorf("it watches %q and %q", answer.Inputs.Paths, answer.Inputs.Variables)
	}
	for name, want := range map[string]string{"rocm/config.bzl": `"gfx908"`, "rocm_configure.json": `"gfx908"`, "rocm/xla_variables.bzl": `"mine"`} {
		if content, _ := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(content), want) {
			t.Errorf("%s lacks %s:\n%s", name, want, content)
		}
	}
}

func TestContextReplacesTheVariablesOfTheShell(t *testing.T) {
	dir, _ := ask(t, "context", settings.Module{}, map[string]string{"ROCM_PATH": "build"})
	modelgpu.Must(t, os.Rename(filepath.Join(dir, "context.json"), filepath.Join(dir, "program"+contextSuffix)))
	modelgpu.Write(t, filepath.Join(dir, "program"+selectedSuffix), nil)
	context, err := ReadContext(filepath.Join(dir, "program"))
	modelgpu.Must(t, err)
	lookup := context.Overlay(func(string) (string, bool) { return "shell", true })
	for name, want := range map[string]string{"ROCM_PATH": "build", "LLVM_PATH": "", "TERM": "shell"} {
		if got, set := lookup(name); got != want || set != (want != "") {
			t.Errorf("%s is %q, %v", name, got, set)
		}
	}
}

func TestSecretsOfAnArchiveReachOnlyTheDownload(t *testing.T) {
	environ := map[string]string{"ROCM_DISTRO_URL": pin.URLs[0], "ROCM_DISTRO_HASH": pin.SHA256}
	_, answer := ask(t, "archive", settings.Module{}, environ)
	if !slices.Equal(answer.Archive.URLs, pin.URLs) {
		t.Errorf("it downloads %q", answer.Archive.URLs)
	}
	note, _ := json.Marshal(answer.PublicArchive)
	dir, _ := ask(t, "context", pin, environ)
	context, err := os.ReadFile(filepath.Join(dir, "context.json"))
	modelgpu.Must(t, err)
	given := settings.Read(host.New("", func(name string) (string, bool) { return environ[name], true }), settings.Flags{}, pin, dir)
	for _, text := range []string{string(note), string(context), given.DoctorCommand()} {
		if strings.Contains(text, "hunter2") || !strings.Contains(text, "rocm.invalid/rocm.tar") {
			t.Errorf("it has the secret, or not the URL: %s", text)
		}
	}
}
