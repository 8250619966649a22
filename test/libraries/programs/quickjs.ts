import { run, staysFlat } from "./cases.ts";
import { newAsyncContext, type QuickJSContext, type QuickJSHandle, type SuccessOrFail } from "quickjs-emscripten";
import { live, QuickJS } from "../../corpus/probes/quickjs.mjs";

const evaluate = (vm: QuickJSContext, code: string): string => JSON.stringify(vm.dump(vm.evalCode(code).unwrap()));

function handleNeedsItsContext() {
  // Freeing a context before its handles aborts the module.
  const handles = [QuickJS.newContext().newObject(), QuickJS.newContext().newNumber(1).dup()];
  const inRuntime = QuickJS.newRuntime().newContext().evalCode("[1]").unwrap();
  const usage = QuickJS.newRuntime().computeMemoryUsage();
  console.log([...handles, inRuntime, usage].map((each) => each.alive && each.owner!.alive));
}

function resultsOwnTheirValues() {
  const vm = QuickJS.newContext();
  const value = vm.unwrapResult(vm.evalCode("({ a: 1, b: 2 })"));
  const [, second] = vm.getOwnPropertyNames(value).unwrap();
  const failure = vm.evalCode("throw new RangeError('out')");
  const { error } = failure;
  for (const unwrap of [() => failure.unwrap(), () => vm.unwrapResult(failure)]) {
    try {
      unwrap();
    } catch (thrown) {
      console.log((thrown as Error).message);
    }
  }
  vm.evalCode("({ ignored: true })");
  console.log(vm.dump(value), vm.getString(second), vm.dump(error!).name, vm.dump(failure.unwrapOr(vm.null)));
}

function dumpDoesNotFree() {
  const vm = QuickJS.newContext();
  const promise = vm.evalCode("Promise.resolve(5)").unwrap();
  console.log(vm.dump(promise), vm.typeof(promise));
  // oxlint-disable-next-line typescript/unbound-method -- the context binds it
  console.log(vm.newString("text").consume(vm.getString), vm.dump(promise.consume((each) => vm.getProp(each, "x"))));
  try {
    vm.newObject().consume(() => {
      throw new Error("from the callback");
    });
  } catch (error) {
    console.log((error as Error).message);
  }
}

function promiseStates() {
  const vm = QuickJS.newContext();
  for (const code of ["({ plain: 1 })", "Promise.resolve({ kept: 2 })", "Promise.reject({ lost: 3 })"]) {
    const state = vm.getPromiseState(vm.evalCode(code).unwrap());
    if (state.type !== "pending") console.log(vm.dump(state.type === "fulfilled" ? state.value : state.error));
  }
}

function callbacksKeepAndShareHandles() {
  const vm = QuickJS.newContext();
  const seen: QuickJSHandle[] = [];
  const cached = vm.newString("cached");
  const problem = vm.newError("shared");
  const expose = (name: string, fn: Parameters<QuickJSContext["newFunction"]>[1]) =>
    vm.setProp(vm.global, name, vm.newFunction(name, fn));
  expose("keep", (value) => void seen.push(value));
  expose("cached", () => cached);
  expose("same", (value) => value);
  expose("nested", () => vm.evalCode("[7]"));
  expose("failing", () => ({ error: problem }));
  expose("throwing", () => {
    throw vm.newError("fresh");
  });
  vm.defineProp(vm.global, "property", { get: () => cached, set: (value) => void seen.push(value) });
  console.log(
    evaluate(vm, "keep({ n: 1 }); property = [2]; [cached(), cached(), same({}), nested(), property, property]"),
  );
  console.log(evaluate(vm, "[failing, failing, throwing].map((f) => { try { f() } catch (e) { return e.message } })"));
  console.log(seen.map((each) => vm.dump(each)));
}

function functionKeepsItsClosure() {
  const vm = QuickJS.newContext();
  const install = () => {
    const secret = vm.newString("captured");
    vm.setProp(
      vm.global,
      "reveal",
      vm.newFunction("reveal", () => secret),
    );
    const limit = vm.newNumber(1);
    vm.runtime.setInterruptHandler(() => !limit.alive);
    const source = vm.newError("no such module");
    vm.runtime.setModuleLoader(() => ({ error: source }));
  };
  install();
  console.log(
    evaluate(vm, "for (let i = 0; i < 1e5; i++); reveal()"),
    vm.dump(vm.evalCode("import 'missing'").error!).message,
  );
}

async function deferredPromises() {
  const vm = QuickJS.newContext();
  const later = async () => {
    await new Promise((resolve) => setTimeout(resolve));
    return vm.newString("from a promise");
  };
  const sources = [
    vm.newPromise(later()).handle,
    vm.newPromise((resolve) => resolve(vm.newString("from an executor"))).handle,
  ];
  vm.newPromise();
  const settled = sources.map((each) => vm.resolvePromise(each));
  await new Promise((resolve) => setTimeout(resolve));
  vm.runtime.executePendingJobs();
  for (const result of await Promise.all(settled)) console.log(vm.dump(result.unwrap()));
}

function iteratorsAndBuffers() {
  const vm = QuickJS.newContext();
  const kept: QuickJSHandle[] = [];
  for (const step of vm.getIterator(vm.evalCode("new Set([{}, [1]])").unwrap()).unwrap()) kept.push(step.unwrap());
  const bytes = vm.getArrayBuffer(vm.evalCode("new Uint8Array([1, 2, 3]).buffer").unwrap()).value;
  vm.getArrayBuffer(vm.evalCode("new Uint8Array([9, 9, 9]).buffer").unwrap());
  console.log(
    kept.map((each) => vm.dump(each)),
    bytes.join(),
  );
}

function singletons() {
  const global = QuickJS.newContext().global;
  const vm = QuickJS.newContext();
  const constants = [vm.undefined, vm.null, vm.true, vm.false.dup()];
  console.log(
    global.owner!.alive,
    constants.map((each) => vm.dump(each)),
  );
}

async function asyncFunctions() {
  const vm = await newAsyncContext();
  const suffix = vm.newString("!");
  const slow = vm.newAsyncifiedFunction("slow", async (text) => {
    await new Promise((resolve) => setTimeout(resolve));
    if (vm.getString(text) === "bad") throw vm.newError("refused");
    return vm.getString(text) === "" ? suffix : vm.newString(vm.getString(text) + vm.getString(suffix));
  });
  vm.setProp(vm.global, "slow", slow);
  const code =
    "let problem; try { slow('bad') } catch (e) { problem = e.message }; [slow('a'), slow(''), slow(''), problem]";
  console.log(vm.dump((await vm.evalCodeAsync(code)).unwrap()));
}

function hostReferencesAndSharedRuntimes() {
  const runtime = QuickJS.newRuntime();
  const vm = runtime.newContext();
  const box = () => vm.newHostRef({ inner: vm.newString("boxed") });
  const reference = box();
  vm.setProp(vm.global, "shared", runtime.newContext().evalCode("({ from: 'another context' })").unwrap());
  console.log(vm.getString(reference.value.inner), evaluate(vm, "shared"));
}

function requests() {
  const vm = QuickJS.newContext();
  const handler = vm.evalCode("(read) => ({ copy: read().toUpperCase(), size: read().length })").unwrap();
  const body = "x".repeat(2000);
  staysFlat(live, () => {
    const text = vm.newString(body);
    const reply = vm
      .callFunction(
        handler,
        vm.undefined,
        vm.newFunction("read", () => text),
      )
      .unwrap();
    if (vm.getNumber(vm.getProp(reply, "size")) !== body.length) throw new Error("wrong reply");
  });
}

function genericResults() {
  const valueOf = <T>(result: SuccessOrFail<T, unknown>): T | undefined =>
    "value" in result ? result.value : undefined;
  const vm = QuickJS.newContext();
  const text = valueOf(vm.evalCode("'kept'"));
  console.log(vm.getString(text!));
}

const cases = [
  genericResults,
  handleNeedsItsContext,
  resultsOwnTheirValues,
  dumpDoesNotFree,
  promiseStates,
  callbacksKeepAndShareHandles,
  functionKeepsItsClosure,
  deferredPromises,
  iteratorsAndBuffers,
  singletons,
  asyncFunctions,
  hostReferencesAndSharedRuntimes,
  requests,
];
for (const each of cases) await run(live, each.name, each);
