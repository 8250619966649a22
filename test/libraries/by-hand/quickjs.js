// A context aborts if it is disposed of before a handle, so every free of the library's must have happened by then.
import { Scope } from "quickjs-emscripten";
import { live, QuickJS } from "../../corpus/probes/quickjs.mjs";

function freedByTheLibrary() {
  const vm = QuickJS.newContext();
  const failure = vm.evalCode("throw new Error('out')");
  try {
    vm.unwrapResult(failure);
  } catch (error) {
    console.log(error.message);
  }
  const promise = vm.unwrapResult(vm.evalCode("Promise.resolve(5)"));
  console.log(vm.dump(promise));
  const returned = [];
  const make = vm.newFunction("make", (given) => returned[returned.push(given, vm.newObject()) - 1]);
  make.consume((fn) => vm.setProp(vm.global, "make", fn));
  console.log(
    make.alive,
    vm.unwrapResult(vm.evalCode("for (let i = 0; i < 40; i++) make({}); 7")).consume((n) => vm.getNumber(n)),
  );
  // A cache of handles asks this to learn which ones the library has freed.
  console.log(
    failure.alive,
    promise.alive,
    returned.some((each) => each.alive),
  );
  vm.newFunction("self", () => vm.global).consume((fn) => vm.callFunction(fn, vm.undefined).dispose());
  console.log(vm.global.alive, vm.undefined.alive);
  vm.dispose();
}

async function scopes() {
  let last;
  const text = Scope.withScope((scope) => {
    const vm = scope.manage(QuickJS.newContext());
    last = scope.manage(vm.unwrapResult(vm.evalCode("({ a: 1 })")));
    return JSON.stringify(vm.dump(last));
  });
  console.log(text, last.alive);
  await Scope.withScopeAsync(async (scope) => {
    const vm = scope.manage(scope.manage(QuickJS.newRuntime()).newContext());
    last = scope.manage(vm.newArray());
    await new Promise((resolve) => setTimeout(resolve));
    console.log(last.alive);
  });
  console.log(last.alive);
}

async function deferred() {
  const vm = QuickJS.newContext();
  const later = vm.newPromise();
  vm.newFunction("ask", () => later.handle).consume((fn) => vm.setProp(vm.global, "ask", fn));
  const asked = vm.unwrapResult(vm.evalCode("ask().then((n) => n + 1)"));
  const answer = vm.resolvePromise(asked);
  asked.dispose();
  vm.newNumber(1).consume(later.resolve);
  vm.runtime.executePendingJobs();
  console.log(vm.unwrapResult(await answer).consume((n) => vm.getNumber(n)));
  later.dispose();
  // The library's own field shows whether the handle is really gone.
  console.log(later.alive, later.handle._alive);
  vm.dispose();
}

freedByTheLibrary();
await scopes();
await deferred();
await new Promise((resolve) => setTimeout(resolve));
console.log("live", live());
