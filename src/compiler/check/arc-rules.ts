// ARC's rules for Managed objects, and its warnings about likely mistakes.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import { returnsRetained, taggedConsumes } from "../classify/annotations.ts";
import type { Qualifier } from "../classify/qualifiers.ts";
import type { Binding, FileScopes } from "../classify/scopes.ts";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import { checkAnnotations, checkUnownedVariables } from "./qualifier-rules.ts";
import type { Reporter } from "./report.ts";

export function checkArcRules(analysis: Analysis, source: ts.SourceFile, reporter: Reporter): void {
  checkAnnotations(analysis, source, reporter);
  const file = analysis.files.get(source);
  if (file === undefined) return checkManualFile(analysis, source, reporter);
  if (!analysis.near.has(source)) return;
  if (analysis.usesQualifiers) checkUnownedVariables(analysis, file, reporter);
  for (const node of file.nodes.keys()) {
    if (syntax.isCall(node)) checkCallees(analysis, node, reporter);
    else if (syntax.isAccess(node) || ts.isIdentifier(node)) checkFunctionValue(analysis, node, reporter);
    else if (ts.isMethodDeclaration(node) && syntax.isClass(node.parent)) checkOverride(analysis, node, reporter);
    if (!analysis.usesQualifiers) continue;
    checkDeallocUse(analysis, node, reporter);
    if (ts.isCallExpression(node)) checkAllocation(analysis, node, reporter);
    if (syntax.isClass(node)) for (const member of node.members) checkMember(analysis, node, member, reporter);
    if (ts.isGetAccessorDeclaration(node)) checkGetter(analysis, node, reporter);
    checkStore(analysis, file, node, reporter);
  }
}

/** The chain of `dealloc`s is automatic in manual code too. */
function checkManualFile(analysis: Analysis, node: Node, reporter: Reporter): void {
  syntax.walk(node, (each) => checkDeallocUse(analysis, each, reporter));
}

function checkDeallocUse({ facts, types }: Analysis, node: Node, reporter: Reporter): void {
  if (
    syntax.isAccess(node) &&
    syntax.memberName(node) === "dealloc" &&
    facts.isManaged(types.typeOfAny(node.expression))
  )
    reporter.report("dealloc-called", ts.isPropertyAccessExpression(node) ? node.name : node);
}

/** The functions that give an object a prototype, with the position of that operand. */
const PROTOTYPE_OPERANDS = new Map([
  ["Object.create", 0],
  ["Object.setPrototypeOf", 1],
  ["Reflect.setPrototypeOf", 1],
]);

function checkAllocation({ facts, types }: Analysis, call: ts.CallExpression, reporter: Reporter): void {
  const callee = syntax.unwrap(call.expression);
  if (!syntax.isAccess(callee)) return;
  const name = `${syntax.keyOf(callee.expression)}.${syntax.memberName(callee)}`;
  const position = PROTOTYPE_OPERANDS.get(name);
  let operand: Node | undefined = position === undefined ? undefined : call.arguments[position];
  if (operand === undefined) return;
  // `getPrototypeOf` gives `any`, so its own operand tells the class.
  const inner = syntax.unwrap(operand);
  if (ts.isCallExpression(inner) && inner.expression.getText().endsWith(".getPrototypeOf"))
    operand = inner.arguments[0] ?? inner;
  if (facts.isManaged(types.typeOfAny(syntax.unwrap(operand)))) reporter.report("no-constructor", call, { name });
}

function instanceOf({ types }: Analysis, node: syntax.ClassNode): TypeInfo {
  const type = types.typeOfAny(node);
  return type.isClassOrInterface ? type : (types.signatures(type).at(0)?.result ?? type);
}

function descendsFrom(type: TypeInfo, ancestor: TypeInfo): boolean {
  if (type.shape !== "object") return type.parts.some((part) => descendsFrom(part, ancestor));
  return (
    type.declared?.id === ancestor.declared?.id ||
    (type.target ?? type).bases.some((base) => descendsFrom(base, ancestor))
  );
}

function checkMember(analysis: Analysis, owner: syntax.ClassNode, member: Node, reporter: Reporter): void {
  const { facts, types } = analysis;
  const place = (member as { name?: Node }).name;
  const name = (place && syntax.keyOf(place)) ?? "";
  if (!/^(dealloc$|[#_]*init(?![a-z]))/.test(name) || syntax.isStatic(member)) return;
  const self = instanceOf(analysis, owner);
  if (!facts.isManaged(self)) return;
  if (name === "dealloc") {
    if (!ts.isMethodDeclaration(member) || syntax.isAsync(member) || syntax.isGenerator(member))
      reporter.report("dealloc-form", place!);
    return;
  }
  if (!ts.isMethodDeclaration(member)) return;
  const { result } = types.signatureOf(member);
  for (const type of result.shape === "union" ? result.parts : [result]) {
    const isOurs = type.shape === "object" && type.declared !== undefined && type.declared.origin.kind !== "outside";
    const isClass =
      type.shape === "object" && (facts.isManaged(type) || (isOurs && type.declared!.nodes().some(syntax.isClass)));
    if (isClass && !descendsFrom(type, self) && !descendsFrom(self, type))
      reporter.report("init-unrelated", place!, { name, type: types.text(type), self: types.text(self) });
  }
}

function checkGetter({ facts, types }: Analysis, getter: ts.GetAccessorDeclaration, reporter: Reporter): void {
  if (returnsRetained(getter) === true && facts.isManaged(types.signatureOf(getter).result))
    reporter.report("owning-getter", getter.name, { name: getter.name.getText() });
}

/**
 * Reports a function that is used as a value though the compiler must see its calls: tsarc's own, or a `@consumes` one.
 */
function checkFunctionValue(analysis: Analysis, node: Node, reporter: Reporter): void {
  const { members, notebook, types } = analysis;
  const declared = types.typeOf(node)?.declared;
  if (declared?.isMethod !== true || syntax.isCallee(node) || syntax.isTarget(node)) return;
  const name = node.getText();
  if (declared.origin.package === "tsarc") {
    const { refuse, via } = members.noteFor("call", declared, declared.name)?.note ?? {};
    if (refuse !== undefined) reporter.report("refused-call", node, { name, advice: refuse });
    else if (declared.isStandalone && (via === "transfer" || via === "copyOf" || declared.name === "out"))
      reporter.report("must-be-called", node, { name });
  } else if (
    analysis.tagsConsumes &&
    notebook.packageOf(declared) === undefined &&
    !ts.isExportAssignment(node.parent)
  ) {
    if (tagsOf(declared.nodes()) !== "")
      reporter.report("consumes-hidden", node, { name, cause: "is used as a value" });
  }
}

const tagsOf = (nodes: readonly Node[]): string => [...new Set(nodes.flatMap(taggedConsumes))].join();

/** Reports a call whose possible callees have different `@consumes` tags, because the caller cannot serve them all. */
function checkCallees(analysis: Analysis, call: syntax.CallNode, reporter: Reporter): void {
  const callee = analysis.tagsConsumes && call.kind !== K.NewExpression ? analysis.calleeOf(call) : undefined;
  if (
    callee?.kind !== "dynamic" ||
    new Set(callee.definitions.filter(syntax.isFunction).map((each) => tagsOf([each]))).size < 2
  )
    return;
  reporter.report("consumes-hidden", call, { name: callee.name, cause: "may be any of several functions" });
}

function checkOverride(analysis: Analysis, method: ts.MethodDeclaration, reporter: Reporter): void {
  const { types } = analysis;
  const name = syntax.keyOf(method.name);
  if (name === undefined || syntax.isStatic(method) || !analysis.tagsConsumes) return;
  for (const base of (method.parent as syntax.ClassNode).heritageClauses?.flatMap((clause) => [...clause.types]) ??
    []) {
    const inherited = types.member(types.typeOfAny(base), name)?.declared.nodes();
    if (inherited !== undefined && tagsOf([method]) !== tagsOf(inherited))
      reporter.report("consumes-hidden", method.name, {
        name,
        cause: `is declared differently in \`${base.getText()}\``,
      });
  }
}

/** Warns about a doubtful store: in a declaration with a value, an assignment, or a property of a literal. */
function checkStore(analysis: Analysis, file: FileScopes, node: Node, reporter: Reporter): void {
  const { qualifiers, members, types } = analysis;
  let value: Node | undefined;
  let qualifierOf: () => Qualifier | undefined;
  /** The variable that names the Managed object that is stored into. */
  let owner: Binding | undefined;
  if (syntax.isAssignment(node)) {
    const target = syntax.unwrap(node.left);
    value = node.right;
    qualifierOf = () => qualifiers.ofDeclared(members.declaredAt(target));
    let root = target;
    while (syntax.isAccess(root)) root = syntax.unwrap(root.expression);
    const type = root === target ? undefined : types.typeOf(root);
    if (type !== undefined && analysis.facts.isManaged(type)) owner = analysis.bindingOf(root);
  } else if (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) {
    value = node.initializer;
    qualifierOf = () => qualifiers.of(node);
    const isField = ts.isPropertyDeclaration(node) && !syntax.isStatic(node);
    if (isField && analysis.facts.isManaged(instanceOf(analysis, node.parent as syntax.ClassNode)))
      owner = file.units.get(node)!.self;
  } else if (ts.isPropertyAssignment(node)) {
    value = node.initializer;
    qualifierOf = () => qualifiers.inLiteral(node.parent, syntax.keyOf(node.name));
  } else return;

  for (const leaf of value === undefined ? [] : syntax.leavesOf(value)) {
    // A chained assignment stores the value somewhere else too.
    const fresh = isFresh(analysis, leaf) && !syntax.isAssignment(syntax.unwrap(value!));
    const cyclic = owner !== undefined && captures(analysis, file, leaf, owner);
    const qualifier = fresh || cyclic ? qualifierOf() : undefined;
    if (qualifier === "Weak" || qualifier === "Unretained") {
      if (fresh) reporter.report("fresh-unowned", leaf, { qualifier });
    } else if (cyclic) reporter.report("closure-cycle", leaf, { name: owner!.name });
  }
}

function isFresh(analysis: Analysis, node: Node): boolean {
  if (!analysis.isCounted(node)) return false;
  if (node.kind === K.NewExpression || syntax.isLiteralHolder(node)) return true;
  if (!syntax.isCall(node)) return false;
  const callee = analysis.calleeOf(node);
  if (callee.kind === "noted")
    return callee.note.result === "owned" || analysis.isCallOf("copy", node) || analysis.isCallOf("mutableCopy", node);
  return (callee.kind === "exact" ? [callee.definition] : (callee.declared?.nodes() ?? [])).some(
    (each) => returnsRetained(each) === true,
  );
}

/** Whether `node` is a closure or a bound function that owns `binding`. */
function captures(analysis: Analysis, file: FileScopes, node: Node, binding: Binding): boolean {
  if (syntax.isClosure(node)) return analysis.capturesOf(file.units.get(node)!).includes(binding);
  if (!ts.isCallExpression(node) || analysis.notedAt(node)?.note.via !== "functionBind") return false;
  return analysis.owns(binding) && node.arguments.some((each) => analysis.bindingOf(syntax.unwrap(each)) === binding);
}
