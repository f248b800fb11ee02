package pch

import (
	"cmp"
	"slices"
	"strings"
)

// declaration is a function, a field, or a variable outside of functions. Templates are none: only their instantiations are.
type declaration struct {
	address, kind, name, typ string
	file                     string
	position
	// attributes are the kinds of its attributes.
	attributes []string
	// generated is set where clang writes the function, and defined where it needs no further definition.
	generated, defined bool
	// passedOver is set on an instantiation that was deduced for a call, and then not chosen.
	passedOver bool
	// within is the function around a member of a local class, or nil.
	within *declaration
	// memberOf is the class that a constructor or destructor is declared in, or nil.
	memberOf *class
	// destroysParts is set on a destructor that is not trivial. It runs those of its class's fields and bases.
	destroysParts bool
	// external is set on a variable that is defined elsewhere.
	external bool
	// unportable is set where it has a construct that the host or the device may refuse, such as a throw.
	unportable bool
	// uses are keys of ast.declarations, and previous is that of the declaration that this one repeats.
	uses     []string
	previous string
}

type class struct {
	name, file string
	position
	// unusedFields are private, and nothing refers to them.
	unusedFields []string
	// arguments are those of a template's specialisation. Each is a type, or empty.
	arguments []string
	// hasParts is set where it may have a field or a base.
	hasParts bool
	// members are its methods and its friend functions.
	members []*declaration
}

// promoted is the attribute of a constant that clang gives to host and device.
const promoted = "implicit CUDAConstantAttr"

// These keys stand for calls whose callee the dump does not name.
const (
	anyDestructor  = "~"
	anyConstructor = "()"
	anyField       = "."
	// ofClass joins the key of a constructor to the class that a call names.
	ofClass = "\x00"
)

// packArgument stands for any number of a template's arguments.
const packArgument = "..."

// ast is what the text of clang's -ast-dump says of a header.
type ast struct {
	// declarations has each under its address. Constructors and destructors have further keys.
	declarations map[string][]*declaration
	all          []*declaration
	classes      []*class
	// names are those of all declarations, in templates too. Some were pasted together by a macro.
	names map[string]bool
	// patterns are the functions of templates, by address.
	patterns map[string]head
	// kinds are those of all nodes, in templates too.
	kinds map[string]bool
	// lambdaScopes are the names of the namespaces and classes that stay open to further lambdas, and have one.
	lambdaScopes []string

	// file is the base name of the latest place's. The dump names one only when it changes.
	file string
	// parents are the nodes above the next line, and templates the addresses of the classes that are part of one.
	parents   []node
	templates map[string]bool
}

// node is a line of the dump.
type node struct {
	kind, name string
	// owner is the declaration that the line is part of. declares is set on its first line.
	owner    *declaration
	declares bool
	// class is set on a class and its friends. private tells of the next member.
	class   *class
	private bool
	// inClass is the innermost class around the line.
	inClass *class
	// dependent is set inside a template, and hasPattern on one whose first declaration has gone by.
	dependent, hasPattern bool
	inFunction            bool
}

var (
	functionKinds = []string{"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl", "CXXConversionDecl"}
	// unportableKinds are those for which Sema calls targetDiag, DiagIfDeviceCode or DiagIfHostCode.
	unportableKinds = []string{"CXXThrowExpr", "CXXTryStmt", "GCCAsmStmt", "MSAsmStmt", "VAArgExpr", "CUDASharedAttr"}
)

func newAST() *ast {
	return &ast{declarations: map[string][]*declaration{}, names: map[string]bool{}, patterns: map[string]head{}, kinds: map[string]bool{}, templates: map[string]bool{}}
}

// read takes the next line. Its indentation tells its parent.
func (a *ast) read(line string) {
	text := strings.TrimLeft(line, "|`- ")
	depth := min((len(line)-len(text))/2, len(a.parents))
	a.parents = a.parents[:depth]
	var n node
	// A child may have a label, which ends in a colon.
	if label, rest, _ := strings.Cut(text, " "); strings.HasSuffix(label, ":") {
		text = rest
	}
	n.kind, text, _ = strings.Cut(text, " ")
	a.file = cmp.Or(lastFile(text), a.file)
	if depth > 0 {
		a.readChild(&n, &a.parents[depth-1], text)
	}
	a.parents = append(a.parents, n)
}

func (a *ast) readChild(n, parent *node, text string) {
	n.owner, n.dependent, n.inFunction, n.inClass = parent.owner, parent.dependent, parent.inFunction, cmp.Or(parent.class, parent.inClass)
	a.kinds[n.kind] = true
	if parent.class != nil && parent.kind != "FriendDecl" {
		parent.class.readPart(n.kind, text)
	}
	if strings.HasSuffix(n.kind, "Decl") {
		a.readDeclaration(n, parent, text)
	}
	if n.dependent || n.owner == nil {
		return
	}
	if parent.declares {
		n.owner.readPart(n.kind, text)
	}
	n.owner.readCode(n.kind, text, n.declares)
	// An aggregate's list does not say whose initialiser it runs.
	if n.kind == "CXXDefaultInitExpr" && parent.kind != "CXXCtorInitializer" {
		n.owner.uses = append(n.owner.uses, anyField)
	}
}

func (a *ast) readDeclaration(n, parent *node, text string) {
	isFunction := slices.Contains(functionKinds, n.kind)
	isClass := n.kind == "CXXRecordDecl" || n.kind == "ClassTemplateSpecializationDecl" || n.kind == "ClassTemplatePartialSpecializationDecl"
	isVariable := n.kind == "VarDecl" || n.kind == "VarTemplateSpecializationDecl"
	h := readHead(text)
	n.name = h.name
	a.names[h.name] = true

	// A template's first declaration is its pattern, and the others are its instantiations.
	isPattern := strings.HasSuffix(parent.kind, "TemplateDecl") && !parent.hasPattern && (isFunction || n.kind == "CXXRecordDecl" || n.kind == "VarDecl")
	parent.hasPattern = parent.hasPattern || isPattern
	n.dependent = n.dependent || isPattern || a.templates[h.parent] || strings.HasSuffix(n.kind, "PartialSpecializationDecl")

	switch {
	case isClass && n.dependent:
		a.templates[h.address] = true
	case isFunction && n.dependent:
		a.patterns[h.address] = h
	case n.dependent:
	case n.kind == "LinkageSpecDecl":
		n.name = parent.name
	case isClass:
		a.readClass(n, parent, h)
	case n.kind == "FriendDecl":
		n.class = parent.class
	case n.kind == "AccessSpecDecl":
		parent.private = h.name == "private"
	case isFunction, n.kind == "FieldDecl", isVariable && !n.inFunction:
		a.declare(n, parent, h)
		n.inFunction = n.inFunction || isFunction
	}
}

func (a *ast) readClass(n, parent *node, h head) {
	name := strings.TrimSpace(strings.Split(" "+h.name, " definition")[0])
	n.name, n.class, n.private = name, &class{name: name, file: a.file, position: h.position}, strings.HasSuffix(h.flags, "class ")
	a.classes = append(a.classes, n.class)

	// Only a closure is both implicit and unnamed. It is listed under its expression, and again in its scope.
	isClosure := name == "" && strings.Contains(h.flags, "implicit ")
	if isClosure && !n.inFunction && parent.kind != "LambdaExpr" && parent.kind != "CXXRecordDecl" {
		a.lambdaScopes = append(a.lambdaScopes, parent.name)
	}
}

func (a *ast) declare(n, parent *node, h head) {
	rest := strings.Fields(h.rest)
	d := &declaration{address: h.address, kind: n.kind, name: h.name, typ: h.typ, file: a.file, position: h.position, previous: h.previous}
	d.generated = strings.Contains(h.flags, "implicit ") || slices.Contains(rest, "default") || slices.Contains(rest, "default_delete")
	d.defined = d.generated || slices.Contains(rest, "delete") || slices.Contains(rest, "pure")
	d.external = slices.Contains(rest, "extern")
	referenced := strings.Contains(h.flags, "referenced ") || strings.Contains(h.flags, "used ")
	d.passedOver = parent.kind == "FunctionTemplateDecl" && !referenced
	if n.inFunction {
		d.within = n.owner
	}
	n.owner, n.declares = d, true
	a.all = append(a.all, d)

	if h.parent == "" && n.inClass != nil && n.inClass.name == strings.TrimPrefix(h.name, "~") {
		d.memberOf = n.inClass
	}
	keys := []string{h.address}
	switch d.kind {
	case "CXXConstructorDecl":
		keys = append(keys, anyConstructor, constructorKey(h.name, h.typ))
	case "CXXDestructorDecl":
		if d.destroysParts = !slices.Contains(rest, "trivial"); d.destroysParts {
			keys = append(keys, anyDestructor)
		}
	case "FieldDecl":
		keys = append(keys, anyField)
		if parent.private && parent.class != nil && d.name != "" && !referenced {
			parent.class.unusedFields = append(parent.class.unusedFields, d.name)
		}
	}
	if parent.class != nil && d.isFunction() {
		parent.class.members = append(parent.class.members, d)
	}
	for _, key := range keys {
		a.declarations[key] = append(a.declarations[key], d)
	}
}

func (d *declaration) isFunction() bool { return slices.Contains(functionKinds, d.kind) }

// readPart takes a line right below the class's own.
func (c *class) readPart(kind, text string) {
	switch {
	case kind == "TemplateArgument":
		c.arguments = append(c.arguments, typeArgument(text))
	case kind == "FieldDecl", kind != "DefinitionData" && !strings.HasSuffix(kind, "Decl") && !strings.HasSuffix(kind, "Attr"):
		c.hasParts = true
	}
}

// readPart takes a line right below the declaration's own.
func (d *declaration) readPart(kind, text string) {
	switch {
	case kind == "CompoundStmt", kind == "CXXTryStmt":
		d.defined = true
	case kind == "CUDAConstantAttr" && strings.HasSuffix(text, "Implicit"):
		d.attributes = append(d.attributes, promoted)
	case strings.HasSuffix(kind, "Attr"):
		d.attributes = append(d.attributes, kind)
	}
}

// readCode takes any line of the declaration.
func (d *declaration) readCode(kind, text string, first bool) {
	d.unportable = d.unportable || slices.Contains(unportableKinds, kind)
	switch kind {
	case "DeclRefExpr", "MemberExpr", "CXXNewExpr", "CXXDeleteExpr", "CXXCtorInitializer":
		if !strings.Contains(text, " non_odr_use_") {
			for word := range strings.FieldsSeq(text) {
				if strings.HasPrefix(word, "0x") {
					d.uses = append(d.uses, word)
				}
			}
		}
	case "CXXConstructExpr", "CXXTemporaryObjectExpr":
		d.uses = append(d.uses, constructorCalled(text))
	case "CXXInheritedCtorInitExpr":
		d.uses = append(d.uses, anyConstructor)
	case "VarDecl":
		// A thread's variable, or an array whose size is no constant.
		d.unportable = d.unportable || !first && (strings.Contains(text, " tls") || hasVariableBound(text))
	}
	if kind == "CXXBindTemporaryExpr" || kind == "CXXDeleteExpr" || strings.HasSuffix(kind, "Decl") && strings.Contains(text, " destroyed") {
		d.uses = append(d.uses, anyDestructor)
	}
}
