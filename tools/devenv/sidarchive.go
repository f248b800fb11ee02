package devenv

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"pault.ag/go/debian/control"
)

// SidPackages returns a directory with the .deb files of packages of Debian sid, and of all that apt says they need.
func SidPackages(packages ...string) (string, error) { return downloadPackages(sid, packages) }

// NewestPackages does the same for the ROCm of Newest.
func NewestPackages(packages ...string) (string, error) {
	return downloadPackages(experimental, packages)
}

func downloadPackages(from suite, packages []string) (string, error) {
	return install(string(from)+"-packages", strings.Join(packages, " "), func(dir string) error {
		announce("the files of Debian "+string(from)+"'s "+strings.Join(packages, " "), dir)
		return withSuite(from, func(_ string, aptGet func(args ...string) error) error {
			if err := os.MkdirAll(filepath.Join(dir, "partial"), 0o755); err != nil {
				return err
			}
			options := []string{"install", "--download-only", "--target-release", string(from), "--yes", "--no-install-recommends", "-oDebug::NoLocking=1", "-oDir::Cache::Archives=" + dir}
			if err := aptGet(append(options, packages...)...); err != nil {
				return err
			}
			// apt's cache spells an epoch into a file's name, and the archive does not.
			files, err := filepath.Glob(filepath.Join(dir, "*%3a*.deb"))
			for _, file := range files {
				err = errors.Join(err, os.Rename(file, filepath.Join(dir, epoch.ReplaceAllString(filepath.Base(file), "_"))))
			}
			return err
		})
	})
}

var epoch = regexp.MustCompile(`_\d+%3a`)

// SidIndexFile is the index of this CPU in SidIndex.
const SidIndexFile = "dists/sid/main/binary-" + runtime.GOARCH + "/Packages.gz"

// SidIndex returns a copy of Debian sid's repository that has its signed index, and no packages. In time it expires.
func SidIndex() (string, error) {
	return install("sid-index", SidIndexFile, func(dir string) error {
		mirror, err := debianMirror()
		if err != nil {
			return err
		}
		announce("Debian sid's index", dir)
		for _, name := range []string{"dists/sid/InRelease", SidIndexFile} {
			file := filepath.Join(dir, name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), run(exec.Command("/usr/lib/apt/apt-helper", "download-file", mirror+name, file)))
		}
		return err
	})
}

// LocalApt returns the words that run apt-get on the copy of SidIndex at url, with none of the host's
// settings. It keeps its state in dir. installed is the content of dpkg's status file.
func LocalApt(dir, url, installed string) ([]string, error) {
	settings := fmt.Sprintf(`Dir::Etc %[1]q;
Dir::State::Status "%[1]s/status";
Dir::State %[2]q;
Dir::Cache %[2]q;
Acquire::Check-Valid-Until false;
Acquire::By-Hash false;
Acquire::Languages none;
Acquire::CompressionTypes::Order { gz; };
Acquire::http::Proxy DIRECT;
APT::Install-Recommends false;
Debug::NoLocking true;
`, dir, filepath.Join(dir, "state"))
	err := writeFiles(dir, map[string]string{
		"settings": settings, "status": installed, "sources.list": fmt.Sprintf("deb [signed-by=%s] %s sid main\n", DebianKeyring, url),
		// What is installed is never upgraded.
		"preferences": "Package: *\nPin: release a=now\nPin-Priority: 1001\n",
	})
	return []string{"env", "APT_CONFIG=" + filepath.Join(dir, "settings"), "apt-get"}, errors.Join(err, os.MkdirAll(filepath.Join(dir, "state", "lists"), 0o755))
}

// AptAnswers maps each package of Debian's ROCm team in SidIndex to what apt installs for it, as sorted
// "NAME VERSION", or to nil if it cannot. The packages that match ofHost are there already, and need nothing.
func AptAnswers(ofHost *regexp.Regexp) (map[string][]string, error) {
	index, err := SidIndex()
	if err != nil {
		return nil, err
	}
	copied, err := os.Stat(index + ".ready")
	if err != nil {
		return nil, err
	}
	dir, err := install("apt-answers", fmt.Sprint(ofHost, copied.ModTime().Unix()), func(dir string) error {
		announce("apt's answer for each ROCm package of Debian sid", dir)
		answers, err := askApt(filepath.Join(dir, "apt"), index, ofHost)
		if err != nil {
			return err
		}
		content, err := json.Marshal(answers)
		return errors.Join(err, writeFiles(dir, map[string]string{"answers.json": string(content)}), RemoveAll(filepath.Join(dir, "apt")))
	})
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(filepath.Join(dir, "answers.json"))
	if err != nil {
		return nil, err
	}
	var answers map[string][]string
	return answers, json.Unmarshal(content, &answers)
}

var installLine = regexp.MustCompile(`(?m)^Inst (\S+) \((\S+)`)

func askApt(dir, index string, ofHost *regexp.Regexp) (map[string][]string, error) {
	rocm, status, err := readSidIndex(index, ofHost)
	if err != nil {
		return nil, err
	}
	apt, err := LocalApt(dir, "file:"+index, status)
	if err != nil {
		return nil, err
	}
	aptGet := func(args ...string) *exec.Cmd { return exec.Command(apt[0], slices.Concat(apt[1:], args)...) }
	if err := run(aptGet("update", "--error-on=any")); err != nil {
		return nil, err
	}
	answers := map[string][]string{}
	for _, name := range rocm {
		text, err := aptGet("install", "--simulate", name).CombinedOutput()
		if err != nil && !strings.Contains(string(text), "unmet dependencies") {
			return nil, fmt.Errorf("apt-get install %s: %w\n%s", name, err, text)
		}
		var answer []string
		for _, match := range installLine.FindAllStringSubmatch(string(text), -1) {
			answer = append(answer, match[1]+" "+match[2])
		}
		slices.Sort(answer)
		answers[name] = answer
	}
	return answers, nil
}

// readSidIndex returns the names of ROCm's packages, and a status file with those of the host.
func readSidIndex(index string, ofHost *regexp.Regexp) (rocm []string, status string, err error) {
	file, err := os.Open(filepath.Join(index, SidIndexFile))
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, "", err
	}
	reader, err := control.NewParagraphReader(text, nil)
	if err != nil {
		return nil, "", err
	}
	paragraphs, err := reader.All()
	var installed strings.Builder
	for _, p := range paragraphs {
		switch name := p.Values["Package"]; {
		case ofHost.MatchString(name):
			for _, field := range []string{"Package", "Version", "Architecture", "Multi-Arch", "Provides"} {
				if p.Values[field] != "" {
					fmt.Fprintf(&installed, "%s: %s\n", field, p.Values[field])
				}
			}
			installed.WriteString("Status: install ok installed\n\n")
		case strings.HasPrefix(p.Values["Maintainer"], "Debian ROCm Team") && !slices.Contains(rocm, name):
			rocm = append(rocm, name)
		}
	}
	return rocm, installed.String(), err
}
