// Functions, classes and libraries that are used as values. Each takes its note with it, as a mark.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { hasDefaults } from "../../notes/lookup.ts";
import type { Analysis } from "../classify/analysis.ts";
import { nameOf, type Noted } from "../classify/members.ts";
import type { HandleType, Package } from "../classify/notebook.ts";
import { specifierOf } from "../classify/scopes.ts";
import { constant, form } from "../ir/code.ts";
import { runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { Builder, Value } from "./builder.ts";
import { siteOf } from "./noted-calls.ts";

/** Whether the expression's value goes anywhere, or is called in a way that no type explains. */
function isPassedOn(analysis: Analysis, node: Node): boolean {
  const outer = syntax.rewrap(node);
  const { parent } = outer;
  if (syntax.isTarget(node) || parent.kind === K.TypeOfExpression || parent.kind === K.ExpressionWithTypeArguments)
    return false;
  if (ts.isBinaryExpression(parent) && syntax.branchesOf(parent) === undefined) return false;
  if (syntax.isCallee(node)) return analysis.calleeOf(parent as syntax.CallNode).kind === "dynamic";
  if (!syntax.isAccess(parent) || parent.expression !== outer) return true;
  return (
    /^(call|apply|bind)$/.test(syntax.memberName(parent) ?? "") || analysis.members.declaredAt(parent) === undefined
  );
}

/** The note of a library's function that is used as a value. */
export function noteOfValue(analysis: Analysis, node: Node): Noted | undefined {
  const { types, notebook, members } = analysis;
  const declared = types.typeOf(node)?.declared;
  if (declared?.isMethod !== true || (!syntax.isAccess(node) && node.kind !== K.Identifier)) return undefined;
  const notes = notebook.packageOf(declared);
  // The runtime finds a method's note from its receiver, but a function that a pattern has taken out has none.
  const isFound = syntax.isCallee(node) && !isUnpacked(analysis, node);
  if (notes === undefined || !hasDefaults(notes) || isFound || !isPassedOn(analysis, node)) return undefined;
  // A variable of that type may hold anyone's function.
  const isOwn =
    members.declaredAt(node)?.origin.kind === "outside" || node.parent.kind === K.ShorthandPropertyAssignment;
  return (
    members.noteAt("call", node) ?? (isOwn || isUnpacked(analysis, node) ? members.noteOfSignature(node) : undefined)
  );
}

/** Whether the node names a constant that a pattern has taken out of something, as in `const { add } = tf`. */
function isUnpacked(analysis: Analysis, node: Node): boolean {
  const binding = analysis.bindingOf(node);
  return binding?.kind === "const" && ts.isBindingElement(binding.node.parent);
}

/** What a library's class makes, if the class is used as a value: it may be constructed through any type. */
function madeByValue(analysis: Analysis, node: Node): HandleType | undefined {
  const { types, notebook, members } = analysis;
  const type = types.typeOf(node);
  if (
    type?.declared?.origin.kind !== "outside" ||
    type.declared.isMethod ||
    !notebook.packageOf(type.declared)?.handles.size
  )
    return undefined;
  // The checker gives a base class's name the type of its instances.
  const isBase = node.parent.kind === K.ExpressionWithTypeArguments;
  // Asking what a node names is a round trip to the checker, so its type rules out all that it can first.
  const instance = isBase || notebook.handleOf(type) !== undefined ? undefined : types.signatures(type).at(0)?.result;
  const made = isBase ? notebook.handleOf(types.typeOf(node.parent) ?? type) : instance && notebook.handleOf(instance);
  if (made === undefined) return undefined;
  if (members.declaredAt(node)?.origin.kind !== "outside" && !isUnpacked(analysis, node)) return undefined;
  return isBase || isPassedOn(analysis, node) ? made : undefined;
}

function libraryAt({ resolve }: Analysis, specifier: Node | undefined): Package | undefined {
  const target =
    specifier && ts.isStringLiteralLikeNode(specifier) ? resolve(specifier.getSourceFile(), specifier.text) : undefined;
  return target !== undefined && "handles" in target && hasDefaults(target) ? target : undefined;
}

/** The library of a namespace such as `tf.layers`, if its members are reached in a way that no type explains. */
function libraryOfNamespace(analysis: Analysis, node: Node): Package | undefined {
  const { types, notebook, members } = analysis;
  const type = types.typeOf(node);
  if (!ts.isPropertyAccessExpression(node) || type?.shape !== "object" || syntax.isCallee(node)) return undefined;
  const declared = members.declaredAt(node);
  const library = declared?.isStandalone || declared?.isNamespace ? notebook.packageOf(declared) : undefined;
  if (library === undefined || !hasDefaults(library) || notebook.handleOf(type) !== undefined) return undefined;
  return isPassedOn(analysis, node) ? library : undefined;
}

/**
 * Marks `value`, which is that of an identifier or a property, if it is a library or one of its functions or classes.
 */
export function lent(b: Builder, node: Node, value: Value): Value {
  const { analysis } = b;
  const made = madeByValue(analysis, node);
  if (made !== undefined) {
    const type = analysis.types.typeOf(node)!;
    const noted = analysis.members.noteFor("call", type.declared!, "constructor", type, nameOf(node));
    if (noted !== undefined)
      return {
        ...value,
        code: runtime("lend", value.code, form("site", { ...siteOf(b, noted, [made]), facts: { constructs: true } })),
      };
  }
  const noted = noteOfValue(analysis, node);
  if (noted !== undefined) {
    const results = analysis.types
      .signatures(analysis.types.typeOf(node)!)
      .flatMap(({ result }) => analysis.facts.handlesIn(result));
    return { ...value, code: runtime("lend", value.code, form("site", siteOf(b, noted, results))) };
  }
  const home = libraryOfNamespace(analysis, node);
  if (home !== undefined)
    return { ...value, code: runtime("imported", form("library", home), value.code, constant(nameOf(node))) };
  const binding = analysis.bindingOf(node);
  const library = binding?.kind === "import" ? libraryAt(analysis, specifierOf(binding)) : undefined;
  if (library === undefined || !isPassedOn(analysis, node)) return value;
  const { declaration } = binding!;
  const name = ts.isImportSpecifier(declaration)
    ? constant(syntax.keyOf(declaration.propertyName ?? declaration.name))
    : undefined;
  // The runtime recognises a library whose notes have `root`, and need not be told.
  if (name === undefined && library.root !== undefined) return value;
  return { ...value, code: runtime("imported", form("library", library), value.code, name) };
}

/** Tells the runtime about a library that a `require(…)` loads, unless the runtime can recognise it. */
export function loadedLibrary(b: Builder, call: syntax.CallNode, value: Value): Value {
  const library =
    syntax.calleeOf(call).kind === K.ImportKeyword ? undefined : libraryAt(b.analysis, syntax.argumentsOf(call)[0]);
  if (library === undefined || library.root !== undefined) return value;
  return { ...value, code: runtime("imported", form("library", library), value.code) };
}
