// The checker's answers about members and signatures, each fetched once. Fetching ahead changes no result: a type
// takes part in the analysis only once the table describes it.
import type { API, Checker, Signature, Symbol, Type } from "typescript/sync";
import { ObjectFlags } from "typescript/sync";
import { batch, chunks, type Request } from "./batch.ts";

export class Answers {
  readonly #api: API;
  readonly #checker: Checker;
  readonly #typesOfSymbols = new Map<Symbol, Type>();
  readonly #signatures = new Map<Type, readonly Signature[]>();
  readonly #results = new Map<Signature, Type>();
  readonly #parameters = new Map<Signature, (Type | undefined)[]>();

  constructor(api: API, checker: Checker) {
    this.#api = api;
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

  resultOf(signature: Signature): Type {
    return this.#results.get(signature) ?? signature.getReturnType();
  }

  parameterOf(signature: Signature, index: number): Type {
    return (this.#parametersOf(signature)[index] ??= this.#checker.getParameterType(signature, index));
  }

  #parametersOf(signature: Signature): (Type | undefined)[] {
    let parameters = this.#parameters.get(signature);
    if (parameters === undefined) this.#parameters.set(signature, (parameters = []));
    return parameters;
  }

  fetchSignatures(types: Iterable<Type>): void {
    const wanted = [...new Set(types)].filter((type) => !this.#signatures.has(type) && !isObjectLiteral(type));
    batch(
      this.#api,
      wanted.map((type) => this.#requestSignatures(type)),
    );
  }

  *#requestSignatures(type: Type): Request<void> {
    const calls = yield* type.getCallSignatures.gen();
    this.#signatures.set(type, calls.length > 0 ? calls : yield* type.getConstructSignatures.gen());
  }

  fetchResults(signatures: Iterable<Signature>): void {
    const wanted = [...new Set(signatures)].filter((signature) => !this.#results.has(signature));
    const results = batch(
      this.#api,
      wanted.map((signature) => signature.getReturnType.gen()),
    );
    wanted.forEach((signature, index) => this.#results.set(signature, results[index]));
  }

  fetchParameters(places: [Signature, number][]): void {
    const wanted = places.filter(([signature, index]) => {
      const parameters = this.#parametersOf(signature);
      if (index in parameters || (index >= signature.parameters.length && !signature.hasRestParameter)) return false;
      // Marks it as asked for.
      parameters[index] = undefined;
      return true;
    });
    const types = batch(
      this.#api,
      wanted.map(([signature, index]) => this.#checker.getParameterType.gen(signature, index)),
    );
    wanted.forEach(([signature, index], at) => (this.#parametersOf(signature)[index] = types[at]));
  }

  /** What comparing function types needs: the last signature of each, with its parameters and result. */
  fetchCallables(types: Type[]): void {
    this.fetchSignatures(types);
    const signatures = types.flatMap((type) => this.signaturesOf(type).at(-1) ?? []);
    this.fetchResults(signatures);
    this.fetchParameters(
      signatures.flatMap((each) => each.parameters.map((_, index): [Signature, number] => [each, index])),
    );
  }

  /** What using each first type as the second needs: their properties, and the signatures of those that differ. */
  fetchComparisons(pairs: [Type, Type][]): void {
    const types = [...new Set(pairs.flat())];
    const properties = batch(
      this.#api,
      types.map((type) => type.getProperties.gen()),
    );
    this.typesOf([...new Set(properties.flat())]);
    const typeOf = (symbol: Symbol): Type => this.#typesOfSymbols.get(symbol)!;
    const byName = new Map(
      types.map((type, index) => [type, new Map(properties[index].map((each) => [each.name, typeOf(each)]))]),
    );
    const callables = new Set(pairs.map(([, target]) => target));
    for (const [source, target] of pairs) {
      for (const [name, wanted] of byName.get(target)!) {
        const given = byName.get(source)!.get(name);
        if (given !== wanted && given?.isObjectType() && wanted.isObjectType()) callables.add(given).add(wanted);
      }
    }
    this.fetchCallables([...callables]);
  }
}

/** The checker gives the type of `{ … }` properties and index signatures, and nothing to call. */
function isObjectLiteral(type: Type): boolean {
  return type.isObjectType() && (type.objectFlags & ObjectFlags.ObjectLiteral) !== 0;
}
