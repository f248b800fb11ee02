package pch

import (
	"fmt"
	"slices"
	"strings"
)

// endOfHeader is declared after a project's header. It has an attribute only from a pragma that stays in force.
const endOfHeader = "__rules_rocm_end_of_header"

// lossyKinds are nodes that a header must not have.
var lossyKinds = []struct{ kind, loss string }{
	{"SectionAttr", "clang would forget what its sections hold"},
	{"TypeTagForDatatypeAttr", "clang would forget its type tags"},
	{"SourceLocExpr", "std::source_location or __builtin_FILE would name its files by other paths"},
}

func (d *declaration) has(attributes ...string) bool {
	return slices.ContainsFunc(attributes, func(kind string) bool { return slices.Contains(d.attributes, kind) })
}

// onDevice and onHost follow SemaCUDA::IdentifyTarget. The host may name a kernel, and any variable.
func (d *declaration) onDevice() bool {
	if d.isFunction() {
		return d.has("CUDADeviceAttr", "CUDAGlobalAttr") || d.generated && !d.has("CUDAHostAttr")
	}
	return d.kind == "FieldDecl" || d.has("CUDADeviceAttr", "CUDAConstantAttr", "CUDASharedAttr", promoted)
}

func (d *declaration) onHost() bool {
	return !d.isFunction() || d.has("CUDAHostAttr", "CUDAGlobalAttr") || !d.has("CUDADeviceAttr")
}

// used returns all that a declaration may refer to.
func (a *ast) used(d *declaration) (found []*declaration) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(d.uses))) {
		if a.declarations[key] == nil && strings.HasPrefix(key, anyConstructor) {
			key = anyConstructor
		}
		found = append(found, a.declarations[key]...)
	}
	return found
}

// loss says what clang would forget of the header that matters to any source, or "".
func (a *ast) loss() string {
	// ASTContext::MangleNumberingContexts. The standard library's lambdas are numbered by their variables, or make no code.
	for _, scope := range a.lambdaScopes {
		if !strings.HasPrefix(scope, "__") && scope != "std" {
			return "it has a lambda outside a function, and clang would give its name to a later one"
		}
	}
	// Sema::VisContext, PragmaAttributeStack and PragmaClangSection.
	if slices.ContainsFunc(a.all, func(d *declaration) bool { return d.name == endOfHeader && d.attributes != nil }) {
		return "a pragma stays in force after it, which clang would forget"
	}
	// ASTContext::CUDADeviceVarODRUsedByHost.
	for _, d := range a.all {
		if !d.onHost() || d.has("CUDAGlobalAttr") {
			continue
		}
		for _, used := range a.used(d) {
			if !used.isFunction() && !used.external && used.has("CUDADeviceAttr", "CUDAConstantAttr") && !used.has("HIPManagedAttr") {
				return fmt.Sprintf("clang would forget that the host uses the device variable %s", used.name)
			}
		}
	}
	for _, lossy := range lossyKinds {
		if a.kinds[lossy.kind] {
			return lossy.loss
		}
	}
	return ""
}

// deferringErrors returns the functions in which, or in whose callees, clang may have put off an error
// until they are emitted. Sema::DeviceDeferredDiags has those errors.
func (a *ast) deferringErrors(device bool) (found []*declaration) {
	onSide := (*declaration).onHost
	if device {
		onSide = (*declaration).onDevice
	}
	seen := map[*declaration]bool{}
	add := func(d *declaration) {
		if !seen[d] {
			seen[d], found = true, append(found, d)
		}
	}
	callers := map[*declaration][]*declaration{}
	for _, d := range a.all {
		// A field's initialiser runs in the constructors. The host does not compile a kernel's body.
		if !onSide(d) || !d.isFunction() && d.kind != "FieldDecl" || !device && d.has("CUDAGlobalAttr") {
			continue
		}
		if d.unportable && d.onDevice() && d.onHost() {
			add(d)
		}
		for _, earlier := range a.declarations[d.previous] {
			callers[earlier], callers[d] = append(callers[earlier], d), append(callers[d], earlier)
		}
		for _, callee := range a.used(d) {
			if !onSide(callee) {
				add(d)
				break
			}
			callers[callee] = append(callers[callee], d)
		}
	}
	for i := 0; i < len(found); i++ {
		for _, caller := range callers[found[i]] {
			add(caller)
		}
	}
	return found
}

// watched returns the declarations that a source must not use. isOwn tells the words of the project's headers.
func (a *ast) watched(device bool, isOwn func(word string) bool) (all []watch) {
	for _, d := range a.deferringErrors(device) {
		all = append(all, watch{d.name, d.column, "clang would forget any error that it has put off until " + d.name + " is emitted"})
	}
	// Sema::UnusedPrivateFields. clang warns of them in the source that defines the rest of the class.
	defined := map[string]bool{}
	for _, d := range slices.Backward(a.all) {
		defined[d.previous] = defined[d.previous] || d.defined || defined[d.address]
	}
	for _, c := range a.classes {
		if at := slices.IndexFunc(c.unusedFields, isOwn); at >= 0 && isOwn(c.name) {
			w := watch{c.name, c.column, "clang would forget to check that the field " + c.unusedFields[at] + " is used"}
			for _, member := range c.members {
				if !member.defined && !defined[member.address] {
					w.Name, w.Column = member.name, member.column
				}
			}
			all = append(all, w)
		}
	}
	seen := map[watch]bool{}
	return slices.DeleteFunc(all, func(w watch) bool {
		repeated := seen[w]
		seen[w] = true
		return repeated
	})
}
