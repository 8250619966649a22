// Asks in a few batches what following values would otherwise ask one conversion at a time.
import type { Type } from "typescript/sync";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import type { FileScopes } from "./scopes.ts";

const isOwn = (type: TypeInfo): boolean => type.declared?.origin.kind === "compiled";
const isOwnInstance = (type: TypeInfo): boolean => isOwn(type) && type.type.isClassOrInterface();

/** The calls' signatures, and what converting their arguments compares. */
export function askAboutCalls({ types }: Analysis, calls: syntax.CallNode[]): void {
  types.askSignatures(calls);
  const given = calls.flatMap((call) =>
    syntax.argumentsOf(call).flatMap((argument, index) => {
      const type = types.typeOf(argument);
      if (type === undefined || type.shape === "primitive") return [];
      const signature = types.signatureOf(call);
      return index < signature.arity || signature.hasRest ? [{ argument, type, signature, index }] : [];
    }),
  );
  types.askParameters(given.map(({ signature, index }) => [signature, index]));
  const callbacks = given.filter(({ argument }) => syntax.isClosure(argument));
  types.askCallables(callbacks.flatMap(({ type, signature, index }) => [type, signature.parameter(index)]));
  const pairs: [Type, Type][] = [];
  for (const { argument, signature, index } of given) {
    const target = types.answers.parameterOf(signature.signature, index);
    for (const leaf of target.isClassOrInterface() ? syntax.leavesOf(argument) : []) {
      const source = types.typeOf(leaf);
      if (source !== undefined && source.type !== target && isOwnInstance(source)) pairs.push([source.type, target]);
    }
  }
  types.answers.fetchComparisons(pairs);
}

/** Converting to a function's result compares signatures, and so does converting an instance to its base class. */
export function askAboutFunctions({ types }: Analysis, files: readonly FileScopes[]): void {
  const functions = files.flatMap(({ units }) => [...units.keys()].filter(syntax.isFunction));
  const results = functions.map((node) => types.signatureOf(node).result);
  const owned = results.flatMap((result) => [result, ...result.parts]).filter(isOwn);
  types.askCallables([...owned, ...functions.filter(syntax.isClosure).flatMap((node) => types.typeOf(node) ?? [])]);
  const instances = files
    .flatMap(({ declared }) => declared.filter(({ kind }) => kind === "class"))
    .flatMap(({ declaration }) => types.typeOf(declaration) ?? []);
  types.answers.fetchComparisons(
    instances.flatMap(({ type, bases }) => bases.filter(isOwn).map((base): [Type, Type] => [type, base.type])),
  );
}
