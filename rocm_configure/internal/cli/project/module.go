package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

const (
	moduleName     = "rules_rocm"
	extensionFile  = "//rocm:extensions.bzl"
	extensionName  = "rocm"
	repositoryName = "local_config_rocm"
)

// InitModule adds what a MODULE.bazel lacks to use rules_rocm. With a localPath, rules_rocm comes
// from that directory, unless the module overrides it already. What the included files have is not added.
func InitModule(name string, content []byte, rulesVersion, localPath string, included ...File) ([]byte, error) {
	s, err := parseSource(name, string(content), included...)
	if err != nil {
		return nil, err
	}
	if err := s.ensureDependency(rulesVersion); err != nil {
		return nil, err
	}
	if err := s.ensureOverride(localPath); err != nil {
		return nil, err
	}
	if err := s.ensureRepository(); err != nil {
		return nil, err
	}
	return []byte(s.mark + s.text), nil
}

// dependency returns the call that gives rules_rocm a name in this module, or nil.
func (s *source) dependency() *build.CallExpr {
	for _, file := range s.module {
		for _, call := range append(file.calls("bazel_dep"), file.calls("module")...) {
			if stringValue(keyword(call, "name")) == moduleName {
				return call
			}
		}
	}
	return nil
}

func (s *source) ensureDependency(version string) error {
	if s.dependency() != nil {
		return nil
	}
	call := newCall("bazel_dep", newAssignment("name", newString(moduleName)))
	if version != "" {
		call.List = append(call.List, newAssignment("version", newString(version)))
	}
	return s.appendStatement(call)
}

func (s *source) ensureOverride(path string) error {
	isOverride := func(statement build.Expr) bool {
		call, ok := statement.(*build.CallExpr)
		return ok && strings.HasSuffix(identName(call.X), "_override") && stringValue(keyword(call, "module_name")) == moduleName
	}
	overridden := slices.ContainsFunc(s.module, func(file *source) bool { return slices.ContainsFunc(file.statements, isOverride) })
	if path == "" || overridden || s.isRulesROCm() {
		return nil
	}
	call := newCall("local_path_override", newAssignment("module_name", newString(moduleName)), newAssignment("path", newString(path)))
	call.ForceCompact = false
	if !slices.Contains(s.statements, build.Expr(s.dependency())) {
		return s.appendStatement(call)
	}
	return s.insertAfter(s.dependency(), call)
}

func (s *source) isRulesROCm() bool { return identName(s.dependency().X) == "module" }

func (s *source) extensionLabel() string {
	return "@" + cmp.Or(stringValue(keyword(s.dependency(), "repo_name")), moduleName) + extensionFile
}

// proxies returns the assignments of the extension to a variable.
func (s *source) proxies() []*build.AssignExpr {
	var proxies []*build.AssignExpr
	for _, statement := range s.statements {
		if assignment, ok := statement.(*build.AssignExpr); ok && identName(assignment.LHS) != "" && s.usesExtension(assignment.RHS) {
			proxies = append(proxies, assignment)
		}
	}
	return proxies
}

func (s *source) usesExtension(e build.Expr) bool {
	call, ok := callTo(e, "use_extension")
	if !ok || stringValue(argument(call, 1, "extension_name")) != extensionName {
		return false
	}
	label := stringValue(argument(call, 0, "extension_bzl_file"))
	return label == s.extensionLabel() || label == extensionFile && s.isRulesROCm()
}

// isProxy reports whether e stands for the extension.
func (s *source) isProxy(e build.Expr) bool {
	return s.usesExtension(e) || slices.ContainsFunc(s.proxies(), func(p *build.AssignExpr) bool { return identName(p.LHS) == identName(e) })
}

// tags returns the extension's configure tags.
func (s *source) tags() []*build.CallExpr {
	var tags []*build.CallExpr
	for _, statement := range s.statements {
		if call, ok := statement.(*build.CallExpr); ok {
			if method, ok := call.X.(*build.DotExpr); ok && method.Name == "configure" && s.isProxy(method.X) {
				tags = append(tags, call)
			}
		}
	}
	return tags
}

func (s *source) ensureExtension() error {
	if len(s.proxies()) > 0 {
		return nil
	}
	call := newCall("use_extension", newString(s.extensionLabel()), newString(extensionName))
	// Where a dev dependency is ignored, a use of its extension must be too.
	if identName(keyword(s.dependency(), "dev_dependency")) == "True" {
		call.List = append(call.List, newAssignment("dev_dependency", newIdent("True")))
	}
	return s.appendStatement(newAssignment(s.freeName(extensionName), call))
}

func (s *source) hasRepository() bool {
	return slices.ContainsFunc(s.calls("use_repo"), func(call *build.CallExpr) bool {
		return len(call.List) > 0 && s.isProxy(call.List[0]) && slices.ContainsFunc(call.List[1:], importsRepository)
	})
}

func (s *source) ensureRepository() error {
	if slices.ContainsFunc(s.module, (*source).hasRepository) {
		return nil
	}
	for _, file := range s.module {
		for _, statement := range file.statements {
			if call, ok := statement.(*build.CallExpr); ok && takesRepositoryName(call) {
				return fmt.Errorf("%s:%d: the name %s is taken by another repository; remove that one and run init again", file.name, call.ListStart.Line, repositoryName)
			}
		}
	}
	if err := s.ensureExtension(); err != nil {
		return err
	}
	proxy := s.proxies()[0]
	var last build.Expr = proxy
	for _, tag := range s.tags() {
		if spanOf(tag).end > spanOf(last).end {
			last = tag
		}
	}
	return s.insertAfter(last, newCall("use_repo", newIdent(identName(proxy.LHS)), newString(repositoryName)))
}

// importsRepository reports whether an argument of use_repo imports ours, under any name.
func importsRepository(argument build.Expr) bool {
	if renamed, ok := argument.(*build.AssignExpr); ok {
		argument = renamed.RHS
	}
	return stringValue(argument) == repositoryName
}

func takesRepositoryName(call *build.CallExpr) bool {
	switch identName(call.X) {
	case "use_repo":
		return keyword(call, repositoryName) != nil || slices.ContainsFunc(call.List, func(e build.Expr) bool { return stringValue(e) == repositoryName })
	case "":
		// A tag's name is its extension's affair.
		return false
	}
	return cmp.Or(stringValue(keyword(call, "repo_name")), stringValue(keyword(call, "name"))) == repositoryName
}
