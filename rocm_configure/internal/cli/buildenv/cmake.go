package buildenv

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
)

var escapeCMake = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, `@`, `\@`).Replace

// cmakePath returns a path for use between quotes. A relative one starts from the variable that execRoot sets.
func cmakePath(path string) string {
	if filepath.IsAbs(path) {
		return escapeCMake(path)
	}
	return "${_rocm_exec_root}/" + escapeCMake(path)
}

// execRoot returns the first line of a file in dir, a path from the execution root.
func execRoot(dir string) string {
	return fmt.Sprintf("get_filename_component(_rocm_exec_root \"${CMAKE_CURRENT_LIST_DIR}%s\" ABSOLUTE)\n", strings.Repeat("/..", strings.Count(dir, "/")+1))
}

func cacheEntry(name, value string) string {
	return fmt.Sprintf("set(%s \"%s\" CACHE STRING \"Set by rocm_configure\" FORCE)\n", name, value)
}

// cmake returns a toolchain file. It names itself in the environment, so that CMake calls made
// while configuring read it too.
func (c Config) cmake() string {
	var s strings.Builder
	s.WriteString("set(ENV{CMAKE_TOOLCHAIN_FILE} \"${CMAKE_CURRENT_LIST_FILE}\")\n")
	for _, v := range c.variables() {
		values := make([]string, len(v.values))
		for i, value := range v.values {
			if values[i] = escapeCMake(value); v.isPath {
				values[i] = cmakePath(value)
			}
		}
		value := strings.Join(values, v.separator)
		if v.prepend {
			fmt.Fprintf(&s, "string(REGEX REPLACE \":$\" \"\" _rocm_list \"%s:$ENV{%s}\")\n", value, v.name)
			value = "${_rocm_list}"
		}
		fmt.Fprintf(&s, "set(ENV{%s} \"%s\")\n", v.name, value)
		if v.inCMake {
			s.WriteString(cacheEntry(v.name, strings.Join(values, ";")))
		}
	}
	s.WriteString(cacheEntry("ROCM_PATH", cmakePath(c.Root)))
	if c.LLVMBinDir != "" {
		s.WriteString(cacheEntry("CMAKE_HIP_COMPILER", cmakePath(c.compiler())))
	}
	if c.BitcodeDir != "" && c.HIPCXX == "" {
		// The build runs without this file's environment.
		fmt.Fprintf(&s, "set(CMAKE_HIP_FLAGS_INIT \"%s\")\n", escapeCMake(shellQuote("--rocm-path="+c.Root)+" "+shellQuote("--rocm-device-lib-path="+c.BitcodeDir)))
	}
	return s.String()
}

// CMakeFiles returns the files of dir, the directory of ROCM_CMAKE_TOOLCHAIN.
//
// An install of the host has its own CMake packages. Those of a pinned ROCm name files that its link tree
// lacks, so packages for that tree are written here. They also keep CMake from finding the host's.
func (c Config) CMakeFiles(dir string) map[string]string {
	const toolchainFile = "toolchain.cmake"
	if filepath.IsAbs(c.Root) {
		c.HIPCXX = ""
		return map[string]string{toolchainFile: c.cmake()}
	}
	c.Prefixes = []string{dir, c.Root}
	files := map[string]string{
		toolchainFile: execRoot(dir) + c.cmake() + cacheEntry("CMAKE_HIP_PLATFORM", "amd") + cacheEntry("CMAKE_HIP_COMPILER_ROCM_ROOT", cmakePath(dir)),
	}
	add := func(name, version, body string) {
		stem := filepath.Join("lib/cmake", name, name)
		files[stem+"-config.cmake"] = execRoot(filepath.Dir(filepath.Join(dir, stem))) + body
		files[stem+"-config-version.cmake"] = fmt.Sprintf(versionFile, version)
	}
	for _, component := range catalog.Components {
		name, version := cmakeName(component), c.Versions[component.Name]
		switch {
		case component.Bundled:
		case version == "":
			add(name, "", fmt.Sprintf(absentPackage, component.Name))
		case component.Name == catalog.HIP:
			add(name, version, c.libraryPackage("amdhip64", component)+fmt.Sprintf(hipPackage, escapeCMake(strings.Join(c.Targets, ";--offload-arch="))))
			add("hip-lang", version, hipLanguagePackage)
		default:
			add(name, version, c.libraryPackage(name, component))
		}
	}
	return files
}

func cmakeName(component catalog.Component) string {
	switch component.Name {
	case catalog.HIP:
		return "hip"
	case catalog.HSA:
		return component.Library
	}
	return component.Name
}

// libraryPackage declares a component under each of the namespaces that ROCm's packages use.
func (c Config) libraryPackage(target string, component catalog.Component) string {
	link := ""
	if component.Library != "" {
		// What an archive leaves to the system, such as libdrm, need not be on the machine that links.
		link = fmt.Sprintf("-L%[1]s;-l%[2]s;-Wl,-rpath,%[1]s;-Wl,--allow-shlib-undefined", cmakePath(c.Root+"/lib"), component.Library)
	}
	return fmt.Sprintf(libraryPackage, target, cmakePath(c.Root+"/include"), link)
}

const (
	libraryPackage = `foreach(_rocm_target hip::%[1]s roc::%[1]s %[1]s::%[1]s)
  if(NOT TARGET ${_rocm_target})
    add_library(${_rocm_target} INTERFACE IMPORTED)
    set_target_properties(${_rocm_target} PROPERTIES
      INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__
      INTERFACE_INCLUDE_DIRECTORIES "%[2]s"
      INTERFACE_LINK_LIBRARIES "%[3]s")
  endif()
endforeach()
`
	hipPackage = `if(NOT TARGET hip::host)
  add_library(hip::host INTERFACE IMPORTED)
  set_target_properties(hip::host PROPERTIES INTERFACE_LINK_LIBRARIES hip::amdhip64)
  add_library(hip::device INTERFACE IMPORTED)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-xhip;--offload-arch=%s>"
    INTERFACE_LINK_LIBRARIES hip::host)
endif()
`
	hipLanguagePackage = `include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")
if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED)
  set_target_properties(hip-lang::device PROPERTIES INTERFACE_LINK_LIBRARIES hip::host)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
`
	absentPackage = `set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)
set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE "The pinned ROCm has no %s. Add it to the lock, or pin an archive that has it.")
`
	// Were a package passed over for its version, CMake would go on to the host's. So each accepts, and a wrong version stops CMake.
	versionFile = `set(PACKAGE_VERSION "%s")
set(PACKAGE_VERSION_COMPATIBLE TRUE)
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
elseif(PACKAGE_VERSION AND PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  message(FATAL_ERROR "${PACKAGE_FIND_NAME} ${PACKAGE_FIND_VERSION} is asked for, but the pinned ROCm has ${PACKAGE_VERSION}.")
endif()
`
)
