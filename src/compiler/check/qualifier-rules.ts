// Where qualifiers and out-parameters may stand. They do not own their values, so each rule keeps one from dangling.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import type { Qualifier } from "../classify/qualifiers.ts";
import type { Binding, FileScopes } from "../classify/scopes.ts";
import * as syntax from "../syntax.ts";
import type { Reporter } from "./report.ts";

/** The kinds of place that each qualifier has no meaning in. */
const REFUSED: Record<Qualifier, string[]> = {
  Strong: [],
  Weak: ["an element or type argument", "a destructuring pattern"],
  Unretained: ["an element or type argument", "a destructuring pattern"],
  Autoreleasing: ["an element or type argument", "a destructuring pattern", "a field"],
  Copy: ["an element or type argument", "a destructuring pattern", "a variable", "a parameter"],
};
const CONTAINERS = new Set([
  K.ArrayType,
  K.TupleType,
  K.NamedTupleMember,
  K.OptionalType,
  K.IndexSignature,
  K.MappedType,
  K.TypeReference,
  K.NewExpression,
]);

function placeOf(owner: Node): string {
  if (CONTAINERS.has(owner.kind)) return "an element or type argument";
  if (owner.kind === K.PropertyDeclaration || owner.kind === K.PropertySignature) return "a field";
  if (!ts.isVariableDeclaration(owner) && !ts.isParameterDeclaration(owner)) return "";
  if (syntax.isPattern(owner.name)) return "a destructuring pattern";
  if (ts.isVariableDeclaration(owner)) return "a variable";
  return syntax.isParameterProperty(owner) ? "a field" : "a parameter";
}

/** The rules that need only annotations, and so hold in manual files too. */
export function checkAnnotations({ qualifiers }: Analysis, source: ts.SourceFile, reporter: Reporter): void {
  for (const reference of qualifiers.references.get(source) ?? []) {
    if (qualifiers.in(reference).length === 0) continue;
    let top: Node = reference;
    while (ts.isUnionTypeNode(top.parent) || ts.isParenthesizedTypeNode(top.parent)) top = top.parent;
    if (qualifiers.in(top.parent).length > 0) continue;
    const [qualifier, other] = new Set(qualifiers.in(top));
    const place = placeOf(top.parent);
    if (other !== undefined) reporter.report("conflicting-qualifiers", top, { qualifier, other });
    else if (REFUSED[qualifier].includes(place)) reporter.report("misplaced-qualifier", top, { qualifier, place });
  }
}

export function checkUnownedVariables(analysis: Analysis, file: FileScopes, reporter: Reporter): void {
  for (const binding of file.declared) {
    if (analysis.qualifier(binding) === "Autoreleasing") checkAutoreleasing(binding, file, reporter);
    const declared = binding.kind === "parameter" ? analysis.types.typeOf(binding.node) : undefined;
    const types = declared?.shape === "union" ? declared.parts : [declared];
    if (types.some((type) => type?.declared?.name === "Out" && type.declared.origin.package === "tsarc"))
      checkOutParameter(analysis, binding, file, reporter);
  }
  for (const node of file.nodes.keys())
    if (ts.isCallExpression(node) && analysis.isCallOf("out", node)) checkOut(analysis, node, reporter);
}

function suspends(node: Node): boolean {
  if (ts.isForOfStatement(node)) return node.awaitModifier !== undefined;
  return node.kind === K.AwaitExpression || node.kind === K.YieldExpression;
}

function capturesOf({ references, scope }: Binding, file: FileScopes): Node[] {
  return references.filter((reference) => file.nodes.get(reference) !== scope.unit);
}

function checkAutoreleasing(binding: Binding, file: FileScopes, reporter: Reporter): void {
  const { name, node, scope } = binding;
  if (scope.isModule)
    return reporter.report("misplaced-qualifier", node, {
      qualifier: "Autoreleasing",
      place: "a module-level variable",
    });
  for (const reference of capturesOf(binding, file)) reporter.report("autoreleasing-captured", reference, { name });
  if (scope.node.forEachChild((child) => syntax.contains(child, suspends)))
    reporter.report("autoreleasing-suspends", node, { name });
}

function checkOutParameter(analysis: Analysis, binding: Binding, file: FileScopes, reporter: Reporter): void {
  const { name, scope } = binding;
  if (syntax.isAsync(scope.node) || syntax.isGenerator(scope.node))
    return reporter.report("out-suspends", binding.node, { name });
  for (const reference of capturesOf(binding, file)) {
    const { parent } = syntax.rewrap(reference);
    const fills = syntax.isAccess(parent) ? syntax.isTarget(parent) : syntax.isCall(parent);
    let pooled = false;
    for (let unit = file.nodes.get(reference)!; unit !== scope.unit; unit = unit.parent!)
      pooled ||= analysis.isCallOf("autoreleasepool", syntax.rewrap(unit.node).parent);
    reporter.report(fills && pooled ? "out-in-pool" : "out-captured", reference, { name });
  }
}

function checkOut(analysis: Analysis, call: ts.CallExpression, reporter: Reporter): void {
  const { parent } = syntax.rewrap(call);
  const isArgument =
    syntax.isCall(parent) &&
    syntax.calleeOf(parent).kind !== K.SuperKeyword &&
    analysis.calleeOf(parent).kind !== "noted";
  const binding = call.arguments.length > 0 ? analysis.bindingOf(syntax.unwrap(call.arguments[0])) : undefined;
  const isVariable =
    (binding?.kind === "let" || binding?.kind === "var" || binding?.kind === "parameter") &&
    analysis.qualifier(binding) !== "Unretained";
  if (!isArgument || (call.arguments.length > 0 && !isVariable)) reporter.report("out-operand", call);
}
