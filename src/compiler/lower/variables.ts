// Variables: where each keeps its reference, and how it is read and written.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { COUNTED, NOT_PLAIN } from "../classify/flow/flags.ts";
import { type Binding, definitionOf, namespaceOf, type Scope } from "../classify/scopes.ts";
import { assign, type Code, constant, form, NOTHING, span } from "../ir/code.ts";
import type { Slot } from "../ir/graph.ts";
import { owning, runtime } from "../ir/runtime.ts";
import { baseOf, enclosingClass, rewrap } from "../syntax.ts";
import { vouchedFor } from "./arguments.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";

export function variableSlot(b: Builder, binding: Binding, kind: Slot["kind"] = "variable"): Slot {
  const precise = binding.kind === "using" ? NOT_PLAIN : 0;
  const slot = b.slot(kind, `\`${binding.name}\``, b.analysis.variableBits(binding) | precise);
  slot.startsLent = binding.kind === "parameter" && binding.reassigned;
  b.variables.set(binding, slot);
  return slot;
}

/** Gives a slot to each owning variable of a scope, other than parameters. */
export function declareVariables(b: Builder, scope: Scope | undefined): Binding[] {
  if (scope === undefined || scope.isModule) return [];
  const owning = [...scope.bindings.values()].filter(
    (binding) => b.analysis.owns(binding) && binding.kind !== "self" && binding.kind !== "this",
  );
  for (const binding of owning) if (!b.variables.has(binding)) variableSlot(b, binding);
  return owning;
}

/** `name = box(…)`, for each of the variables that closures share. */
export function boxDeclarations(b: Builder, bindings: readonly Binding[]): Code[] {
  return bindings
    .filter((binding) => b.analysis.isBoxed(binding))
    .map((binding) => {
      const slot = b.variables.get(binding)!;
      return assign(b.file.boxName(binding), b.fill(slot, owning("box"), undefined, [slot]));
    });
}

export function keepersOf(b: Builder, binding: Binding): Slot[] {
  const slot = b.variables.get(binding);
  return slot === undefined ? [] : [slot];
}

/** What a closure is given for a variable that it captures. */
export function captured(b: Builder, binding: Binding): Value {
  const { node } = b.unit;
  if (binding.kind === "this" && node.kind === K.Constructor && !b.isPastSuper && baseOf(enclosingClass(node))) {
    // The closure cannot own an instance that does not exist yet, so the collector must.
    b.file.afterSuper(node)[0] = runtime("escape", "this");
    return uncounted(NOTHING);
  }
  return { code: b.analysis.isBoxed(binding) ? b.file.boxName(binding) : binding.name, keepers: keepersOf(b, binding) };
}

/** Whether other code can let go of the value of a global or an import. A global owns nothing but Managed objects. */
function mayBeReplaced({ analysis }: Builder, node: Node): boolean {
  if (analysis.bindingOf(node) === undefined)
    return analysis.usesQualifiers && rewrap(node).parent.kind !== K.TypeOfExpression;
  const declared = analysis.members.declaredAt(node);
  if (declared?.origin.kind === "outside")
    return (
      analysis.notebook.packageOf(declared) === undefined &&
      analysis.facts.handlesIn(analysis.types.typeOf(node)).length > 0
    );
  const isSteady = (each: Node): boolean =>
    ts.isSourceFile(each) ||
    ts.isFunctionDeclaration(each) ||
    ts.isClassDeclaration(each) ||
    (each.parent.flags & ts.NodeFlags.Const) !== 0;
  return declared?.nodes().every(isSteady) !== true;
}

export function readVariable(b: Builder, node: Node): Value {
  const { analysis } = b;
  const code = span(node);
  const binding = analysis.bindingOf(node);
  const bits = analysis.bitsOf(node);
  const imported = binding?.kind === "import" && bits & COUNTED && analysis.usesQualifiers;
  const qualifier = imported
    ? analysis.qualifiers.ofDeclared(analysis.members.declaredAt(node))
    : binding && analysis.holds(binding) && analysis.qualifier(binding);
  if (qualifier === "Weak") {
    return b.load(node, bits | NOT_PLAIN, uncounted(runtime("loadWeak", code)), true);
  }
  if ((bits & COUNTED) === 0) return uncounted(code);
  if (binding === undefined || binding.kind === "import")
    return mayBeReplaced(b, node) ? b.load(node, bits, uncounted(code), true) : uncounted(code);
  if (analysis.bridged.has(binding)) return vouchedFor(b, node, uncounted(code));
  const keepers = keepersOf(b, binding);
  if (!analysis.owns(binding)) return uncounted(code);
  const shared = binding.scope.isModule || analysis.isBoxed(binding);
  if (shared && binding.reassigned) return b.load(node, bits, { code, keepers }, true);
  if (shared) return { code, keepers };
  if (binding.reassigned && keepers.length > 0) return b.load(node, bits, { code, keepers, slot: keepers[0] }, false);
  return { code, keepers, slot: keepers[0] };
}

function boxOf({ file }: Builder, binding: Binding): Code {
  if (!binding.scope.isModule) return file.boxName(binding);
  return binding.reassigned ? form("binary", file.boxName(binding), "??=", runtime("moduleBox")) : runtime("moduleBox");
}

/** Makes the variable own `value`. `code` evaluates to that value, and has put it in the variable or is about to. */
export function writeVariable(
  b: Builder,
  node: Node,
  binding: Binding,
  value: Value,
  code: Code,
  initialises: boolean,
): Code {
  const { analysis } = b;
  if (!analysis.holds(binding)) return code;
  if (!analysis.owns(binding)) {
    b.use([value]);
    if (binding.unseen) return runtime("escape", code);
    return analysis.qualifier(binding) === "Autoreleasing" ? runtime("autoreleasing", code) : code;
  }
  if (binding.scope.isModule || analysis.isBoxed(binding)) {
    const others = [{ code, keepers: keepersOf(b, binding) }];
    const namespace = namespaceOf(binding);
    if (analysis.isPublished(binding)) code = runtime("published", code);
    const call =
      namespace === undefined
        ? runtime("assignBox", boxOf(b, binding), code)
        : runtime("store", namespace, constant(binding.name), code);
    const stored = b.keep(node, call, value, { others });
    b.use([], !initialises);
    return stored;
  }
  const slot = b.variables.get(binding);
  // A field initialiser or a default has a frame of its own, without the slot.
  if (slot === undefined) return runtime("escape", code);
  // The variable is only another name for a value that a variable or the caller keeps alive.
  if (initialises && !binding.reassigned && value.slot?.kind !== "temporary")
    return b.load(node, slot, { ...value, code }, false).code;
  return b.store(node, slot, value, code, initialises);
}

/** Whether the declaration runs at most once for each time that its variable's scope is entered. */
export function isInitialised(binding: Binding): boolean {
  return binding.kind !== "var";
}

/** The variables that the closure made by `node` must own. It does not own itself. */
export function capturesAt(b: Builder, node: Node, units: readonly Node[] = [node]): Binding[] {
  const all = new Set(
    units.flatMap((each) => {
      const unit = b.file.scopes.units.get(each);
      return unit === undefined ? [] : b.analysis.capturesOf(unit);
    }),
  );
  return [...all].filter((binding) => definitionOf(binding) !== node || b.analysis.isBoxed(binding));
}
