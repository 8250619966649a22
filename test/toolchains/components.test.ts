// Vue and Svelte components, built by Vite and run in a DOM, on a library that throws if a freed object is used.
import { expect, test } from "vitest";
import { type Files, node } from "../support/index.ts";
import { bin, makeProject, run } from "./tools.ts";

const pens = {
  "node_modules/pens/package.json": { name: "pens", version: "1.0.0", type: "module", main: "index.js" },
  "node_modules/pens/index.d.ts": `export class Pen {
    constructor(colour: string); readonly state: { isFreed: boolean }; write(): string; copy(): Pen; free(): void }`,
  "node_modules/pens/index.js": `const alive = (globalThis.alive = new Set());
    export class Pen {
      constructor(colour) { this.state = Object.seal({ colour, isFreed: false }); alive.add(this.state); }
      write() { if (this.state.isFreed) throw new Error("used after free"); return this.state.colour; }
      copy() { return new Pen(this.write() + "'"); }
      free() { this.write(); this.state.isFreed = true; alive.delete(this.state); }
    }`,
  "tsarc.config.js": `export default { package: "pens", types: { Pen: {
    is: (pen) => typeof pen.copy === "function", free: (pen) => pen.free(), frees: ["free"], freed: (pen) => pen.state.isFreed,
    standIn: (pen) => Object.assign(Object.create(Object.getPrototypeOf(pen)), { state: pen.state }) } } };`,
  "src/drawer.ts": `import { Pen } from "pens";
    export const drawer = { pen: new Pen("spare") };
    export function refill(): void { drawer.pen = new Pen("refill"); }`,
};

/** Mounts two instances, clicks the first one's button twice and unmounts both. Each step ends with a collection. */
const drive = `import { setTimeout } from "node:timers/promises";
  import { JSDOM } from "jsdom";
  const { window } = new JSDOM("<div></div><div></div>");
  for (const name of ["window", "document", "navigator", "Node", "Element", "SVGElement", "Text", "Comment"])
    Object.defineProperty(globalThis, name, { value: window[name] });
  // A selector would keep the elements that it found.
  const buttons = () => [...document.body.children].flatMap((div) => div.firstElementChild ?? []);
  const colours = () => [...alive].map(({ colour }) => colour).sort().join(" ");
  async function step(action) {
    action();
    const copies = colours().includes("'");
    for (let i = 0; i < 6; i++) await setTimeout(5), gc();
    console.log(buttons().map((button) => button.textContent).join(" | "), "/", colours(), copies ? "(a copy waited)" : "");
  }
  const { mountAt } = await import("./dist/main.js");
  let unmounts;
  await step(() => (unmounts = [...document.body.children].map((div, i) => mountAt(div, "ab"[i]))));
  for (const _ of [1, 2]) await step(() => buttons()[0].click());
  await step(() => unmounts.splice(0).forEach((unmount) => unmount()));`;

const frameworks = {
  vue: {
    plugin: `import framework from "@vitejs/plugin-vue";`,
    main: `import { createApp } from "vue"; import App from "./App.vue";
      export function mountAt(target: Element, name: string) { const app = createApp(App, { name }); app.mount(target); return () => app.unmount(); }`,
  },
  svelte: {
    plugin: `import { svelte as framework } from "@sveltejs/vite-plugin-svelte";`,
    main: `import { mount, unmount } from "svelte"; import App from "./App.svelte";
      export function mountAt(target: Element, name: string) { const app = mount(App, { target, props: { name } }); return () => unmount(app); }`,
  },
};

function project(framework: keyof typeof frameworks, files: Files) {
  const { plugin, main } = frameworks[framework];
  return makeProject({
    ...pens,
    "vite.config.js": `import tsarc from "tsarc/vite"; ${plugin}
      export default { plugins: [tsarc(), framework()], build: { lib: { entry: "src/main.ts", formats: ["es"], fileName: "main" }, minify: false, sourcemap: true } };`,
    "src/main.ts": main,
    "drive.js": drive,
    ...files,
  });
}

const imports = `import { Pen } from "pens"
  import { drawer, refill } from "./drawer"`;

/** Each shows its own pen, a copy of that pen, and the pen that was in the drawer when it was made. */
const components: Record<string, [keyof typeof frameworks, Files]> = {
  "Vue's script setup": [
    "vue",
    {
      "src/App.vue": `<template><button @click="swap">{{ pen.write() }} {{ copied }} {{ spare.write() }}</button></template>
        <script lang="ts">
        import type { Pen as Tool } from "pens"
        export function copyOf(tool: Tool) { return tool.copy().write() }
        </script>
        <script setup lang="ts">
        import { computed, shallowRef } from "vue"
        ${imports}
        const { name } = defineProps<{ name: string }>()
        const emit = defineEmits({ swapped: (colour: string) => colour.length > 0 })
        const pen = shallowRef(new Pen(name)), spare = drawer.pen
        const copied = computed(() => copyOf(pen.value))
        let clicks = 0
        new Pen("unused").write()
        function swap() { pen.value = new Pen(name + ++clicks); refill(); emit("swapped", pen.value.write()) }
        </script>`,
    },
  ],
  "Vue's options": [
    "vue",
    {
      "src/App.vue":
        `\uFEFF<template><button @click="swap">{{ pen.write() }} {{ copied }} {{ spare.write() }}</button></template>
        <script>
        import { markRaw } from "vue"
        ${imports}
        export default {
          props: ["name"],
          data() { return { pen: markRaw(new Pen(this.name)), spare: markRaw(drawer.pen), clicks: 0 } },
          computed: { copied() { return this.pen.copy().write() } },
          methods: { swap() { this.pen = markRaw(new Pen(this.name + ++this.clicks)); refill() } },
        }
        </script>`.replaceAll("\n", "\r\n"),
    },
  ],
  "Svelte's runes": [
    "svelte",
    {
      "src/hand.svelte.ts": `import { Pen } from "pens"
        export class Hand {
          pen = $state<Pen>()
          copied = $derived(this.pen!.copy().write())
          take(colour: string) { this.pen = new Pen(colour) }
        }`,
      "src/App.svelte": `<script lang="ts">
        ${imports}
        import { Hand } from "./hand.svelte"
        let { name, first = $bindable(0) }: { name: string; first?: number } = $props()
        let clicks = $state(first), spare = $state(drawer.pen)
        const hand = new Hand()
        hand.take(name)
        $effect(() => { new Pen("effect" + clicks).write() })
        const swap = () => { hand.take(name + ++clicks); refill() }
        </script>
        <svelte:head><script>var unrelated = 1</script></svelte:head>
        <button onclick={swap}>{hand.pen.write()} {hand.copied} {spare.write()}</button>`,
    },
  ],
  "Svelte's labels and stores": [
    "svelte",
    {
      "src/App.svelte": `<script>
        import { writable } from "svelte/store"
        ${imports}
        export let name
        const counter = writable({ clicks: 0 }), spare = drawer.pen
        let hand = { pen: new Pen(name) }
        $: copied = hand.pen.copy().write()
        function swap() { $counter.clicks++; hand.pen = new Pen(name + $counter.clicks); refill() }
        </script>
        <button on:click={swap}>{hand.pen.write()} {copied} {spare.write()}</button>`,
    },
  ],
};

test.for(Object.keys(components))("%s: temporaries go at once, and state when it is collected", async (name) => {
  const cwd = project(...components[name]);
  await run([bin("vite"), "build"], cwd);
  expect((await run(["--expose-gc", "drive.js"], cwd)).split("\n").map((line) => line.trim())).toEqual([
    "a a' spare | b b' spare / a b spare",
    "a1 a1' spare | b b' spare / a1 b refill spare",
    "a2 a2' spare | b b' spare / a2 b refill spare",
    "/ refill",
    "",
  ]);
});

test("an ownership error names its place in the component", async () => {
  const cwd = project("vue", {
    "src/App.vue": `<template><p /></template>
<script setup>
import { Managed, release } from "tsarc";
const a = 1, drop = () => release(new Managed());
</script>`,
  });
  const { status, stderr } = await node([bin("vite"), "build"], { cwd, env: { NO_COLOR: "1" } });
  expect(status).toBe(1);
  expect(stderr).toMatch(/App\.vue:4:26\b/);
});
