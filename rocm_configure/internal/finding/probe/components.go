package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/version"
)

// headerFolder is the name of a component's folder in include/.
func headerFolder(row catalog.Component) string { return filepath.Dir(row.Header) }

func places(patterns []string, row catalog.Component) []string {
	filled := make([]string, len(patterns))
	for i, pattern := range patterns {
		filled[i] = strings.ReplaceAll(pattern, "{dir}", headerFolder(row))
	}
	return filled
}

// findHeaders returns the folder below prefix that holds a component's main header, or "".
func (p *prober) findHeaders(prefix string, row catalog.Component) string {
	for _, place := range places(catalog.Places.Headers, row) {
		if folder := filepath.Join(prefix, place); p.host.IsFile(filepath.Join(folder, filepath.Base(row.Header))) {
			return folder
		}
	}
	if folder := filepath.Join(prefix, "include"); row.Flat != nil && p.host.IsFile(filepath.Join(folder, row.Flat[0])) {
		return folder
	}
	return ""
}

// parts is what one prefix has of a component.
type parts struct {
	prefix, headers string
	library         *library
}

// findParts prefers one prefix with both headers and library to the first of each.
func (p *prober) findParts(row catalog.Component) parts {
	var first parts
	for _, prefix := range p.Prefixes {
		here := parts{prefix, p.findHeaders(prefix, row), p.findLibrary(prefix, row)}
		if here.headers != "" && (here.library != nil || row.Library == "") {
			return here
		}
		if first.headers == "" && here.headers != "" {
			first.prefix, first.headers = prefix, here.headers
		}
		if first.library == nil && here.library != nil {
			first.library = here.library
			if first.prefix == "" {
				first.prefix = prefix
			}
		}
	}
	return first
}

func (p *prober) findComponents() {
	for _, row := range catalog.Components {
		found := p.findParts(row)
		c := install.Component{Component: row}
		if lib := found.library; lib != nil {
			c.Path, c.Soname = lib.path, lib.Soname
			if row.VersionHeaders == nil || row.Macros == catalog.HIPMacros {
				c.Version = p.fileNameVersion(lib.path)
			}
		}
		if found.headers != "" {
			p.readHeaders(&c, found.headers)
		}
		if row.Name == catalog.HIP {
			p.Root = found.prefix
		}
		p.setState(&c)
		p.Components = append(p.Components, c)
	}
}

// fileNameVersion reads 6.3.42134 from libamdhip64.so.6.3.42134-9a63ab0.
func (p *prober) fileNameVersion(path string) version.Version {
	_, suffix, _ := strings.Cut(filepath.Base(p.host.Real(path)), ".so.")
	return version.FromText(suffix)
}

func (p *prober) readHeaders(c *install.Component, folder string) {
	c.IncludeDir = filepath.Dir(folder)
	if filepath.Base(folder) != headerFolder(c.Component) {
		c.IncludeDir = folder
	}
	c.Headers = map[string]string{headerFolder(c.Component): p.host.Reach(folder)}
	extras := c.Extras
	if c.IncludeDir == folder && c.Flat != nil {
		// The folder is shared, and may be all of /usr/include.
		c.Headers, extras = map[string]string{}, c.Flat
	}
	for _, extra := range extras {
		if path := filepath.Join(c.IncludeDir, extra); p.host.Exists(path) {
			c.Headers[filepath.Base(extra)] = p.host.Reach(path)
		}
	}
	for _, name := range c.VersionHeaders {
		text, _ := p.host.Read(filepath.Join(folder, name))
		if v := version.FromHeader(throughVersion(text, c.Macros), c.Macros); v.Known() {
			c.Version = v
			break
		}
	}
}

// throughVersion spares the parser the rest of a whole API's header, whose version is near the top.
// It cuts at the end of a comment, so that none is left open.
func throughVersion(header string, macros version.Macros) string {
	const short = 8 << 10
	if len(header) < short || macros.Packed != "" {
		return header
	}
	last := max(0, strings.LastIndex(header, macros.Major), strings.LastIndex(header, macros.Minor), strings.LastIndex(header, macros.Patch))
	if end := strings.Index(header[last:], "*/"); end >= 0 {
		return header[:last+end+len("*/")]
	}
	return header
}

// setState also words the problem of a partial component: its cause, a newline, and its fix.
func (p *prober) setState(c *install.Component) {
	var cause, fix string
	switch hasHeaders, hasLibrary := c.IncludeDir != "", c.Path != ""; {
	case hasHeaders && (hasLibrary || c.Library == ""):
		c.State = install.Complete
		return
	case hasLibrary:
		c.State = install.RuntimeOnly
		cause = fmt.Sprintf("%s has its library, but not its header %s.", c.Name, c.Header)
		fix = "To build on it, install its development package (-dev, -devel, or `rocm-sdk init` for wheels)."
		p.Diagnostics.Add(diag.RuntimeOnly, cause, fix)
	case hasHeaders && !p.sharesHeaders(c):
		c.State = install.HeadersOnly
		cause = fmt.Sprintf("%s has its headers in %s, but no lib%s.so.", c.Name, c.IncludeDir, c.Library)
		fix = "Install the package with its library."
		if !c.HeadersTravel {
			p.Diagnostics.Add(diag.HeadersOnly, cause, fix)
		}
	default:
		*c = install.Component{Component: c.Component, State: install.Absent}
		cause = fmt.Sprintf("%s is not installed in %s.", c.Name, p.where())
		fix = "Install it there, or add its prefix with " + p.settings.How(variables.MultiplePaths, "DIR:DIR") + "."
	}
	c.Problem = cause + "\n" + fix
}

// sharesHeaders reports whether an earlier component brought this one's folder, as HIP brings hiprtc.h.
func (p *prober) sharesHeaders(c *install.Component) bool {
	return slices.ContainsFunc(p.Components, func(other install.Component) bool {
		return other.IncludeDir != "" && headerFolder(other.Component) == headerFolder(c.Component)
	})
}

// where names the install in a message. An archive's path differs between machines.
func (p *prober) where() string {
	switch {
	case p.ArchiveRoot != "":
		return "the pinned archive"
	case len(p.Prefixes) > 1:
		return fmt.Sprintf("%s or its %d other prefixes", p.Root, len(p.Prefixes)-1)
	}
	return p.Prefixes[0]
}
