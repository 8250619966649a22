// Code that is not compiled: project/foreign.d.ts says what each function does. sorts.ts gives it values of every sort.
import { define, statements } from "./rule.ts";

const when = "foreign";

// A function is foreign however it is reached.
define("Sink", ["identity<Sink>(keep)"], { when, weight: 4 });
define("Sink", ["(destroy as Sink)", "(destroyLater as Sink)", "(foreign.keep as Sink)", "keep.bind(undefined)"], {
  when,
});
define("Op", ["(pass as Op)", "lagging($Op)", "((%s: Shelf<H>) => %s.swap.bind(%s))(new Shelf($H))"], { when });
define("Fn", ["(hold($H) as Fn)", "lagging($Fn)", "((() => fresh()) as Fn)"], { when });
define("Action", ["(review as Action)", "keep.bind(undefined, $H)", "lagging($Action)"], { when, weight: 0.6 });
define("Task", ["lagging($Task)"], { when });
statements(
  [
    "keep($H);",
    "foreign.keep($H);",
    "const %f = keep; %f($H);",
    "const { keep: %f } = foreign; %f($List);",
    "const %o = { run: keep }; %o.run($H);",
    "class %C { run = keep; } new %C().run($Rec);",
    "keep.call(undefined, $H);",
    "keep.apply(undefined, [$H]);",
    "Reflect.apply(keep, undefined, [$H]);",
    "keep.bind(undefined)($H);",
    "maybe(keep)?.($H);",
    "apply(keep, $H);",
    "$List.forEach(keep);",
    "void $Promise.then(keep, keep);",
    "setTimeout(keep, 1, $H);",
    'const %t = new EventEmitter(); %t.on("e", keep); %t.emit("e", $H);',
    "review();",
    "const %f = fresh, %h: H = %f(); $Next{%h=H}",
    "destroy($H);",
    "destroyLater($H);",
    "board.slot = $H;",
    "board.slot = $List;",
    "try { raise(new Failure($H)); } catch (%e) { $S caught(%e); }",
  ],
  { when, weight: 1.5 },
);

// It reads and changes holders, at once and later.
define("H", ["(fresh() as H)", 'reader($Rec, "a")()', 'reader($Box, "value")()'], { when, weight: 1.5 });
define("List", ["gather($Items)"], { when, weight: 2 });
define("Items", ["relay($Items)"], { when, weight: 2 });
define("Link", ["construct(Link, $H)"], { when });
define("Box", ["construct(Box<H>, $H)"], { when });
statements(
  [
    'const %r = $Rec, %g = reader(%r, "a"); %r.a = $H; %g(); %r.a = $H; $S{%r=Rec} see(%g().id);',
    'const %b = $Box, %g = reader(%b, "value"); %b.value = $H; %g(); %b.value = $H; $S{%b=Box} see(%g().id);',
    "const %l = $List; keep(%l); %l.push($H); review(); %l.length = 0; $Next{%l=List}",
    "const %n = $Nest; keep(%n); %n.rec = $Rec; %n.rec.a = $H; review(); %n.rec.a = $H; $Next{%n=Nest}",
    "const %m = $Map; keep(%m); %m.set($Key, $H); setTimeout(() => %m.clear(), 2); $Next{%m=Map}",
    'const %r = $Rec; assign(%r, "a", $H); $Next{%r=Rec}',
    "const %l = $List; rearrange(%l); $Next{%l=List}",
    "const %s = new Shelf($List); %s.value.push($H); $S see(ids(%s.swap($List)));",
  ],
  { when, weight: 1.5 },
);

// It calls back.
define("H", ["callNow($Op, $H)"], { when, weight: 2 });
define("H", ["(await defer(() => $H{arrow:H inert}))"], { when: "foreign async", weight: 5 });
define("Promise", ["defer(() => $H{arrow:H inert})", "defer(() => $Promise{arrow:Promise inert})"], { when });
statements(
  [
    "callLater($Action);",
    "callLater($Op, $H);",
    "callLater((): H => { $Body{arrow:H} });",
    "client($Op);",
    "client($Task);",
    "client($Sink);",
    "client((%h: H) => $Gen{arrow:Gen inert %h=H});",
    "client((%h: H) => $Stream{arrow:Stream inert %h=H});",
    "client((%h: H) => $Op{arrow:Op inert %h=H});",
    `class %C extends Shelf<H> { own = make(); override changed(%h: H): void { $Body{fn:void %h=H this.own=H! this.value=H!} } }
     const %o = new %C($H); %o.notify(); $Next{%o.own=H!}`,
    "void (async (%h: H) => { await stall(); see(%h.id); })($H);",
  ],
  { when, weight: 1.5 },
);

// A view that foreign code may keep is a copy, so only what that code writes at once has to come back.
statements(
  [
    "keepBytes($View);",
    "const %v = $View; scribble(%v); see(%v[1]); %v[1] = %v[0];",
    "const %f = keepBytes; %f($View);",
  ],
  { when, weight: 2 },
);
