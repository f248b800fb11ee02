package pch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// endOfHeader is declared after the header. It has an attribute only from a pragma that stays in force.
const endOfHeader = "__rules_rocm_end_of_header"

// lossyAttributes are those for which Sema or ASTContext keeps a table that is not saved.
var lossyAttributes = []struct{ kind, loss string }{
	{"SectionAttr", "clang would forget what its sections hold"},
	{"TypeTagForDatatypeAttr", "clang would forget its type tags"},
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
	if d.destroysParts && (d.memberOf == nil || d.memberOf.hasParts) {
		found = slices.Clone(a.declarations[anyDestructor])
	}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(d.uses))) {
		key, class, _ := strings.Cut(key, ofClass)
		// The class may have its name only from a typedef.
		if _, parameters, isConstructor := strings.Cut(key, "void ("); isConstructor && a.declarations[key] == nil {
			if key, class = constructorKey("", "void ("+parameters), ""; a.declarations[key] == nil {
				key = anyConstructor
			}
		}
		found = append(found, ofSpecialisation(a.declarations[key], argumentsOf(class))...)
	}
	return found
}

// ofSpecialisation drops the constructors of a template's other specialisations. It does so only once it has found
// one with these very types, since the dump may spell a type in several ways.
func ofSpecialisation(constructors []*declaration, arguments []string) []*declaration {
	if len(arguments) == 0 {
		return constructors
	}
	var possible []*declaration
	found := false
	for _, d := range constructors {
		same, other := d.memberOf.compare(arguments)
		if other == 0 {
			possible, found = append(possible, d), found || same > 0
		}
	}
	if !found {
		return constructors
	}
	return possible
}

// compare counts the types among a specialisation's arguments that are these, and those that are not. The class may be nil.
func (c *class) compare(arguments []string) (same, other int) {
	for i := 0; c != nil && i < min(len(c.arguments), len(arguments)) && c.arguments[i] != packArgument; i++ {
		switch c.arguments[i] {
		case "":
		case arguments[i]:
			same++
		default:
			other++
		}
	}
	return same, other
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
	for _, lossy := range lossyAttributes {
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

// watched returns the declarations that a source must not use. warned are the base names of the files that may raise warnings.
func (a *ast) watched(device bool, warned []string) (all []watch) {
	add := func(name string, at position, loss string) {
		if !slices.ContainsFunc(all, func(w watch) bool { return w.Name == name && w.position == at }) {
			all = append(all, watch{name, at, loss})
		}
	}
	for _, d := range a.deferringErrors(device) {
		// Only a function has errors put off. A source that runs a field's initialiser loads all that it calls.
		if d.kind == "FieldDecl" {
			continue
		}
		// The library's host functions keep their lambdas to themselves, but any use of std::string loads them.
		if device && d.within != nil && !d.within.onDevice() && !strings.Contains(d.within.typ, "(lambda") && !slices.Contains(warned, d.file) {
			continue
		}
		for _, at := range a.positions(d) {
			add(savedName(d.name), at, "clang would forget any error that it has put off until "+cmp.Or(d.name, "a member of an unnamed class")+" is emitted")
		}
	}
	defined := map[string]bool{}
	for _, d := range slices.Backward(a.all) {
		defined[d.previous] = defined[d.previous] || d.defined || defined[d.address]
		// Sema::SuppressedDiagnostics.
		if d.passedOver && slices.Contains(warned, d.file) {
			add(d.name, d.position, "clang would forget any warning that it has held back while it deduced "+d.name)
		}
	}
	for _, c := range a.classes {
		// Sema::UnusedPrivateFields. clang warns of them in the source that defines the rest of the class.
		if c.unusedFields != nil && slices.Contains(warned, c.file) {
			name, at := c.name, c.position
			for _, member := range c.members {
				if !member.defined && !defined[member.address] {
					name, at = member.name, member.position
				}
			}
			add(name, at, "clang would forget to check that the field "+c.unusedFields[0]+" is used")
		}
		// Sema::SpecialMemberCache keeps the overload of host or device, whichever asks first.
		for i, d := range c.members {
			if d.isSpecial() && slices.ContainsFunc(c.members[:i], func(other *declaration) bool {
				return other.name == d.name && other.onHost() != d.onHost() && other.parameters() == d.parameters()
			}) {
				add(d.name, d.position, "clang would forget whether it has chosen the host's or the device's "+d.name)
			}
		}
	}
	return all
}

// positions returns those that clang may load a function with. An instantiation moves from its template's
// declaration to the definition, and a later header of the chain may be the one that moves it.
func (a *ast) positions(d *declaration) []position {
	var earlier []position
	for _, h := range a.patterns {
		// A template's constructor has the parameters in its name.
		if h.previous != "" && strings.HasPrefix(h.name, d.name) && (d.mayBeAt(h.position) || h.mayBeAt(d.position)) {
			for pattern, known := a.patterns[h.previous]; known; pattern, known = a.patterns[pattern.previous] {
				earlier = append(earlier, pattern.position)
			}
		}
	}
	slices.SortFunc(earlier, func(p, q position) int { return cmp.Or(p.Line-q.Line, p.Column-q.Column) })
	return append(earlier, d.position)
}

func (d *declaration) parameters() string {
	_, list, _ := strings.Cut(d.typ, "(")
	return list[:strings.LastIndex(list, ")")+1]
}

// isSpecial reports whether a member may be one that clang calls from those that it writes itself.
func (d *declaration) isSpecial() bool {
	takesNothingOrAClass := strings.HasPrefix(d.parameters(), ")") || strings.Contains(d.parameters(), "&")
	return takesNothingOrAClass && (d.kind == "CXXConstructorDecl" || d.kind == "CXXDestructorDecl" || d.name == "operator=")
}
