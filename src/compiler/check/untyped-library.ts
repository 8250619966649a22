// A library that is called through `any` gives objects that nothing counts.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import { isBridged } from "../classify/escapes.ts";
import type { Package } from "../classify/notebook.ts";
import * as syntax from "../syntax.ts";
import type { Declared, TypeInfo } from "../types/table.ts";
import type { Reporter } from "./report.ts";

/** A part of a library, and what its declarations say of it, if they have it. */
interface Behind {
  notes: Package;
  type?: TypeInfo;
  member?: { declared: Declared; holder: TypeInfo };
}

export function checkUntypedLibrary(analysis: Analysis, call: syntax.CallNode, reporter: Reporter): void {
  const { types, counted, members, notebook } = analysis;
  const callee = syntax.calleeOf(call);
  if (types.typeOf(callee)?.shape !== "any" || analysis.escapes.has(call) || isBridged(analysis, call)) return;
  if (analysis.notedAt(call) !== undefined && analysis.isCounted(call)) return;
  const behind = partBehind(analysis, callee, new Set());
  if (behind === undefined || isFreedByHand(analysis, call, behind.notes)) return;
  const { notes, type, member } = behind;
  const details = { name: syntax.unwrap(callee).getText(), package: notes.name };
  const signatures = type === undefined ? [] : types.signatures(type);
  if (signatures.length === 0) {
    // Nothing says what an undeclared function gives, but a library's class is likely to need freeing.
    if (ts.isNewExpression(call)) reporter.report("undeclared-class", call, details);
    return;
  }
  const noted = member && members.noteFor("call", member.declared, member.declared.name, member.holder);
  const { result = "owned", resultType } = noted?.note ?? {};
  const gives =
    resultType === undefined
      ? signatures.some((each) => counted.handlesIn(each.result).length > 0 || notebook.handleOf(each.result))
      : resultType !== null;
  if (gives && result === "owned") reporter.report("made-through-any", call, details);
}

/** Follows an `any` back through casts, properties and variables, to the library that it is a part of. */
function partBehind(analysis: Analysis, node: Node, seen: Set<Node>): Behind | undefined {
  const { types, notebook } = analysis;
  for (const leaf of syntax.leavesOf(node)) {
    const type = types.typeOf(leaf);
    if (type === undefined || seen.has(leaf)) continue;
    seen.add(leaf);
    let behind: Behind | undefined;
    if (type.shape !== "any" && type.shape !== "unknown") {
      const parts = type.shape === "object" ? [type] : type.parts.filter((part) => !notebook.handleOf(part));
      const home = parts.map((each) => notebook.packageOf(each.declared));
      const notes = home.find((each) => each !== undefined && notebook.hasDefaults(each));
      behind = notes && { notes, type };
    } else if (syntax.isAccess(leaf))
      behind = memberOf(analysis, partBehind(analysis, leaf.expression, seen), syntax.memberName(leaf));
    else if (ts.isAwaitExpression(leaf)) behind = partBehind(analysis, leaf.expression, seen);
    else if (ts.isIdentifier(leaf)) behind = variableBehind(analysis, leaf, seen);
    if (behind !== undefined) return behind;
  }
  return undefined;
}

function memberOf({ types }: Analysis, whole: Behind | undefined, name: string | undefined): Behind | undefined {
  const member = whole?.type && name !== undefined ? types.member(whole.type, name) : undefined;
  if (member === undefined) return whole && { notes: whole.notes };
  const { type, declared } = member;
  return { notes: whole!.notes, type, member: { declared, holder: whole!.type! } };
}

function variableBehind(analysis: Analysis, name: ts.Identifier, seen: Set<Node>): Behind | undefined {
  let binding = analysis.bindingOf(name);
  if (binding?.kind === "import") {
    const declared = analysis.types.symbolOf(name);
    const variable = declared?.origin.kind === "compiled" ? declared.nodes().find(ts.isVariableDeclaration) : undefined;
    binding = variable && analysis.bindingOf(variable.name);
  }
  if (binding === undefined) return undefined;
  const stores = binding.reassigned ? binding.references.map((each) => syntax.rewrap(each)) : [];
  const values = stores.flatMap((each) =>
    syntax.isAssignment(each.parent) && each.parent.left === each ? [each.parent.right] : [],
  );
  return values.reduce(
    (found, value) => found ?? partBehind(analysis, value, seen),
    declaredBehind(analysis, binding.node.parent, seen),
  );
}

/** What a variable, or an element of a pattern, starts as. */
function declaredBehind(analysis: Analysis, node: Node, seen: Set<Node>): Behind | undefined {
  if (ts.isVariableDeclaration(node)) return node.initializer && partBehind(analysis, node.initializer, seen);
  if (!ts.isBindingElement(node) || !ts.isObjectBindingPattern(node.parent)) return undefined;
  const whole = declaredBehind(analysis, node.parent.parent, seen);
  return memberOf(analysis, whole, syntax.keyOf(node.propertyName ?? node.name!));
}

/** Whether the new object goes into a variable on which one of the library's free methods is called. */
function isFreedByHand(analysis: Analysis, call: Node, { handles }: Package): boolean {
  const { parent } = syntax.rewrap(call);
  const name = ts.isVariableDeclaration(parent) ? parent.name : syntax.isAssignment(parent) ? parent.left : undefined;
  const frees = [...handles.values()].flatMap(({ note }) => note.frees ?? []);
  return (
    (name && analysis.bindingOf(name))?.references.some((each) => {
      const use = syntax.rewrap(each).parent;
      return syntax.isAccess(use) && frees.includes(syntax.memberName(use) ?? "");
    }) === true
  );
}
