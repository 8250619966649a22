// The part of a file that other files can see. Two versions with the same outline give them the same types.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { boundNames, type FunctionNode, hasModifier, isClosure, isFunction, isTarget, walk } from "../syntax.ts";
import { declarationId } from "../types/declared.ts";
import type { Types } from "../types/queries.ts";
import { type Declared, type TypeInfo } from "../types/table.ts";

export interface Outline {
  text: string;
  /** The ids of the nodes that other files can reach, in an order that equal outlines share. */
  ids: string[];
}

/** A name for a type made only of named ones, which no edit inside a body can change. */
function nameOf(type: TypeInfo): string | undefined {
  if (type.shape === "primitive") return type.primitiveName;
  if (type.isThis) return "this";
  if (type.shape !== "union" && !type.type.isClassOrInterface() && !type.type.isTypeReference()) return undefined;
  const named = (declared: Declared | undefined): string | undefined => {
    if (declared === undefined) return "";
    if (declared.origin.kind === "outside") return declared.id;
    const [{ parent }] = declared.nodes();
    return ts.isSourceFile(parent) ? `${declared.name} ${parent.path}` : undefined;
  };
  // A tuple's labels and optional places are not among its parts.
  const names = type.isTuple ? [undefined] : [named(type.alias), named(type.declared), ...type.parts.map(nameOf)];
  return names.includes(undefined) ? undefined : `(${names.join()})`;
}

/** All that other code learns from a function's body, if that can be said without the body. */
function summaryOf(node: FunctionNode, types: Types): string | undefined {
  if (node.kind === K.Constructor) {
    const isInferred = (member: Node): boolean =>
      ts.isPropertyDeclaration(member) && member.type === undefined && member.initializer === undefined;
    return node.parent.forEachChild(isInferred) ? undefined : "";
  }
  // Whether these mention `this` changes how the call that they are given to is inferred.
  const loose = node.kind === K.FunctionExpression || node.parent.kind === K.ObjectLiteralExpression;
  const mention = loose && /\bthis\b/.test(node.body!.getText()) ? "this " : "";
  if (node.type !== undefined || node.kind === K.SetAccessor) return mention;
  const name = nameOf(types.signatureOf(node).result);
  // The checker may infer a type predicate.
  return name === undefined || (name === "boolean" && node.parameters.length > 0) ? undefined : mention + name;
}

/** The comments before a node, if they can hold a tag or a directive. */
function tagsBefore(node: Node): string {
  const comments = node.getSourceFile().text.slice(node.pos, node.getStart());
  return /@|\/\/\//.test(comments) ? comments.trim() : "";
}

/** The name of a function that its module does not export. */
function helperName(statement: Node): string | undefined {
  if (hasModifier(statement, K.ExportKeyword)) return undefined;
  if (ts.isFunctionDeclaration(statement)) return statement.name?.text;
  if (!ts.isVariableStatement(statement) || statement.declarationList.declarations.length !== 1) return undefined;
  const [{ name, initializer }] = statement.declarationList.declarations;
  return ts.isIdentifier(name) && initializer !== undefined && isClosure(initializer) ? name.text : undefined;
}

function importsOf(statement: ts.ImportDeclaration, mentioned: ReadonlySet<string>): string[] {
  const { name, namedBindings, phaseModifier } = statement.importClause ?? {};
  const named = namedBindings && (ts.isNamedImports(namedBindings) ? [...namedBindings.elements] : [namedBindings]);
  const from = `${phaseModifier} ${statement.moduleSpecifier.getText()} ${statement.attributes?.getText()}`;
  return [
    ...(name !== undefined && mentioned.has(name.text) ? [`default ${name.text}`] : []),
    ...(named ?? []).filter((each) => mentioned.has(each.name.text)).map((each) => each.getText()),
  ].map((each) => `import ${each} ${from}`);
}

/** A store to a module's variable, even deep in a body, decides how the checker narrows it in every other function. */
function storesToVariables(source: ts.SourceFile): string[] {
  const variables = new Set(
    source.statements
      .filter(ts.isVariableStatement)
      .filter(({ declarationList }) => !(declarationList.flags & ts.NodeFlags.Const))
      .flatMap(({ declarationList }) => declarationList.declarations.flatMap(({ name }) => boundNames(name)))
      .map(({ text }) => text),
  );
  const stored = new Set<string>();
  const work = variables.size > 0 ? [...source.statements].map((node): [Node, boolean] => [node, false]) : [];
  for (const [node, nested] of work) {
    if (nested && ts.isIdentifier(node) && variables.has(node.text) && isTarget(node)) stored.add(node.text);
    node.forEachChild((child) => void work.push([child, nested || isFunction(node)]));
  }
  return [...stored].sort();
}

/** JavaScript has none, because any statement or comment in it can declare something. */
export function outlineOf(source: ts.SourceFile, types: Types): Outline | undefined {
  if (!/\.[cm]?tsx?$/.test(source.fileName)) return undefined;
  const mentioned = new Set<string>();
  const outline = (statement: Node): Outline => {
    const ids: string[] = [];
    let text = "";
    let position = statement.getStart();
    walk(statement, (node) => {
      const { parent } = node;
      const summary = isFunction(parent) && parent.body === node ? summaryOf(parent, types) : undefined;
      if (summary !== undefined) {
        text += `${source.text.slice(position, node.pos)}{${summary}}`;
        position = node.end;
        return false;
      }
      ids.push(declarationId(node));
      if (ts.isIdentifier(node)) mentioned.add(node.text);
      return true;
    });
    return { text: tagsBefore(statement) + text + source.text.slice(position, statement.end), ids };
  };

  const isModule = source.externalModuleIndicator !== undefined;
  const statements = [...source.statements].filter((statement) => !ts.isImportDeclaration(statement));
  const visible = new Map<Node, Outline>();
  for (let count = -1; count < visible.size;) {
    count = visible.size;
    for (const statement of statements) {
      const name = isModule ? helperName(statement) : undefined;
      if (!visible.has(statement) && (name === undefined || mentioned.has(name)))
        visible.set(statement, outline(statement));
    }
  }
  const parts = statements.flatMap((statement) => visible.get(statement) ?? []);
  const imports = source.statements.filter(ts.isImportDeclaration).flatMap((each) => importsOf(each, mentioned));
  const head = tagsBefore(source.statements.at(0) ?? source.endOfFileToken);
  return {
    text: JSON.stringify([isModule, head, imports, parts.map((part) => part.text), storesToVariables(source)]),
    ids: [declarationId(source), ...parts.flatMap((part) => part.ids)],
  };
}
