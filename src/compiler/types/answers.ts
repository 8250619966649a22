// The checker's answers about members and signatures, each fetched once. Fetching ahead changes no result: a type
// takes part in the analysis only once the table describes it.
import type { Checker, Signature, Symbol, Type } from "typescript/sync";
import { ObjectFlags } from "typescript/sync";
import { chunks, type Request } from "./batch.ts";

export class Answers {
  readonly #checker: Checker;
  readonly #typesOfSymbols = new Map<Symbol, Type>();
  readonly #signatures = new Map<Type, readonly Signature[]>();

  constructor(checker: Checker) {
    this.#checker = checker;
  }

  typesOf(symbols: readonly Symbol[]): Type[] {
    for (const some of chunks(this.#untyped(symbols))) this.#keepTypes(some, this.#checker.getTypeOfSymbol(some));
    return symbols.map((symbol) => this.#typesOfSymbols.get(symbol)!);
  }

  /** `typesOf`, as part of a batch. */
  *requestTypesOf(symbols: readonly Symbol[]): Request<Type[]> {
    const wanted = this.#untyped(symbols);
    if (wanted.length > 0) this.#keepTypes(wanted, yield* this.#checker.getTypeOfSymbol.gen(wanted));
    return symbols.map((symbol) => this.#typesOfSymbols.get(symbol)!);
  }

  #untyped(symbols: readonly Symbol[]): Symbol[] {
    return symbols.filter((symbol) => !this.#typesOfSymbols.has(symbol));
  }

  #keepTypes(symbols: Symbol[], types: Type[]): void {
    symbols.forEach((symbol, index) => this.#typesOfSymbols.set(symbol, types[index]));
  }

  /** An object type's call signatures, or else its construct signatures. */
  signaturesOf(type: Type): readonly Signature[] {
    if (isObjectLiteral(type)) return [];
    let signatures = this.#signatures.get(type);
    if (signatures === undefined) {
      const calls = type.getCallSignatures();
      this.#signatures.set(type, (signatures = calls.length > 0 ? calls : type.getConstructSignatures()));
    }
    return signatures;
  }

  /** Has the answer of `signaturesOf` ready, as part of a batch. */
  *requestSignaturesOf(type: Type): Request<void> {
    if (isObjectLiteral(type) || this.#signatures.has(type)) return;
    const calls = yield* type.getCallSignatures.gen();
    this.#signatures.set(type, calls.length > 0 ? calls : yield* type.getConstructSignatures.gen());
  }
}

/** The checker gives the type of `{ … }` properties and index signatures, and nothing to call. */
function isObjectLiteral(type: Type): boolean {
  return type.isObjectType() && (type.objectFlags & ObjectFlags.ObjectLiteral) !== 0;
}
