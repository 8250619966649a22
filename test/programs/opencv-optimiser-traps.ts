// Cases in which an optimisation must hold back: something else still needs the value.
import type { Mat } from "@techstark/opencv-js";
import { cv, live } from "../corpus/probes/opencv.mjs";
const make = (n: number) => new cv.Mat(1, 1, cv.CV_32S, new cv.Scalar(n));
const tag = (m: Mat | undefined) => (m ? m.intAt(0, 0) : -1);
async function t(f: () => unknown) {
  const b = live();
  try {
    console.log(f.name, await f());
  } catch (e) {
    console.log(f.name, "THROW", String(e));
  }
  await new Promise((r) => setTimeout(r, 10));
  if (live() !== b) console.log("  LEAK", live() - b);
}
function eat(m: Mat, k: () => number) {
  const n = tag(m);
  const o = make(n + 1);
  make(9);
  return tag(o) + k();
}
function eat2(a: Mat, b: Mat) {
  const n = tag(a);
  make(9);
  make(8);
  return n + tag(b);
}
function keepIt(m: Mat) {
  const r = [m];
  make(1);
  make(2);
  return r;
}
function view1(m: Mat) {
  const d = m.data32S;
  make(1);
  make(2);
  return d[0];
}
function idm(m: Mat, c: boolean) {
  if (c) return m;
  return make(3);
}
function rec(m: Mat, n: number): Mat {
  if (n === 0) return m;
  const x = make(tag(m) + 1);
  make(0);
  return rec(x, n - 1);
}
await t(function offerWithClosure() {
  const m = make(1);
  return eat(m, () => tag(m));
});
await t(function offerTwice() {
  const m = make(1);
  return eat2(m, m);
});
await t(function offerAlias() {
  const m = make(1);
  const a = m;
  return eat2(m, a);
});
await t(function offerHolderChild() {
  const h = { m: make(4) };
  function f(x: { m: Mat }, y: Mat) {
    const n = tag(x.m);
    make(1);
    make(2);
    return n + tag(y);
  }
  return f(h, h.m);
});
await t(function offerKeep() {
  return (
    tag(keepIt(make(5))[0]) + view1(make(6)) + tag(idm(make(7), true)) + tag(idm(make(7), false)) + tag(rec(make(0), 5))
  );
});
await t(function drainAlias() {
  const l = [make(1), make(2)];
  const first = l[0];
  return l.map((m) => tag(m) + tag(first)).join();
});
await t(function drainSelf() {
  const l = [make(1), make(2)];
  return l.map((m) => tag(m) + tag(l[0])).join();
});
await t(function drainShared() {
  const l = [make(1), make(2)];
  const k = l;
  l.forEach((m) => tag(m));
  return tag(k[0]);
});
await t(function drainField() {
  const h = { l: [make(1), make(2)] };
  h.l.forEach((m) => tag(m));
  return tag(h.l[0]);
});
await t(function drainReduce() {
  return (
    tag([make(1), make(5), make(2)].reduce((a, b) => (tag(a) > tag(b) ? a : b))) +
    tag([make(1), make(5), make(2)].reduceRight((a, b) => (tag(a) > tag(b) ? a : b)))
  );
});
await t(function drainLoop() {
  const l = [make(1), make(2)];
  let s = 0;
  for (let i = 0; i < 2; i++) l.forEach((m) => (s += tag(m)));
  return s;
});
await t(function drainThrow() {
  const l = [make(1), make(2)];
  try {
    l.forEach((m) => {
      if (tag(m) === 2) throw new Error("x");
    });
  } catch {
    return tag(l[0]);
  }
});
await t(function drainForOf() {
  const ls = [[make(1), make(2)]];
  for (const l of ls) l.forEach((m) => tag(m));
  return tag(ls[0][0]);
});
await t(function drainParam() {
  const f = (l: Mat[]) => {
    l.forEach((m) => tag(m));
    make(1);
  };
  const l = [make(3)];
  f(l);
  f([make(2)]);
  return tag(l[0]);
});
await t(function drainDup() {
  const m = make(3);
  return [m, m, make(1)].map((x) => tag(x)).join();
});
await t(function moveThrow() {
  const m = make(1);
  const l: Mat[] = Object.freeze([]) as unknown as Mat[];
  try {
    l.push(m);
  } catch {
    return tag(m);
  }
});
await t(function selfStore() {
  interface N {
    m: Mat;
    n?: N;
  }
  let a: N = { m: make(1) };
  a.n = a;
  a = { m: make(2), n: a };
  return tag(a.n!.n!.m);
});
await t(function cursorMut() {
  const l = [make(1), make(2)];
  let b = l[0];
  for (const m of l) if (tag(m) > tag(b)) b = m;
  l.length = 0;
  make(7);
  return tag(b);
});
await t(function cursorAlloc() {
  let l = [make(1), make(2)];
  let b = l[0];
  b = l[1];
  l = [];
  make(7);
  return tag(b) + l.length;
});
await t(async function drainAsync() {
  const r = await Promise.all(
    [make(1), make(2)].map(async (m) => {
      await Promise.resolve();
      make(9);
      return tag(m);
    }),
  );
  return r.join();
});
await t(function drainClosure() {
  const fs = [make(1), make(2)].map((m) => () => tag(m));
  make(9);
  return fs.map((f) => f()).join();
});
console.log("live", live());
