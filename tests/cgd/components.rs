//! Vue, Svelte and Astro are read as TypeScript, and CUDA as C++, each on its true lines.

use expect_test::{Expect, expect};
use itertools::Itertools;
use serde_json::Value;

use crate::harness::Sandbox;

/// Each bound use, with the line of its target.
#[track_caller]
pub fn check_uses(fixture: &str, expected: Expect) -> Sandbox {
    let sandbox = Sandbox::with(fixture);
    let word = |it: &Value| it.as_str().unwrap().to_owned();
    let row = |it: &Value| {
        let [path, name, access, class] = ["path", "name", "access", "class"].map(|key| word(&it[key]));
        let target = &it["target"];
        format!(
            "{path}:{} {access} {name} -> {}:{} {class}\n",
            it["line"],
            word(&target["path"]),
            target["startLine"]
        )
    };
    let uses = sandbox.export("references");
    expected.assert_eq(
        &uses.iter().filter(|it| it["target"].is_object() && it["access"] != "import").map(row).join(""),
    );
    for path in sandbox.indexed() {
        assert!(!sandbox.stdout(&["symbols", &path]).contains("not understood"), "{path}");
    }
    sandbox
}

#[test]
fn vue() {
    let sandbox = check_uses(
        r#"
//- pen.ts
export class Pen { draw() {} }
export const pens: Pen[] = [];
export function useInk() {}
//- auto.ts
export const ink = useInk();
//- PenTip.vue
<template><b @click="sharpen">it's {{ width() }}</b></template>
<script>
export default { methods: { sharpen() {}, width() {} } }
</script>
//- Desk.vue
<template>
  <li v-for="(pen, at) in pens" :key="at" @click.stop="pen.draw(); tidy()">
    <pen-tip v-if="at > 1" #default="{ tidy }">{{ tidy }}</pen-tip><br>
    <!-- <Lamp /> -->
  </li>
  <Lamp :on="useInk()" />
</template>
<script setup lang="ts">
import { pens } from "./pen";
import Lamp from "./Lamp.vue";
function tidy() {}
</script>
<style>li { color: red }</style>
//- Lamp.vue
<template lang="pug">
b(@click="dim")
</template>
<script setup>
function dim(level) { let left = level; return left }
</script>
"#,
        expect![[r#"
            Desk.vue:2 read pens -> pen.ts:2 precise
            Desk.vue:2 call draw -> pen.ts:1 precise
            Desk.vue:2 call tidy -> Desk.vue:11 precise
            Desk.vue:3 call PenTip -> PenTip.vue:3 syntactic
            Desk.vue:6 call Lamp -> Lamp.vue:1 precise
            Desk.vue:6 call useInk -> pen.ts:3 syntactic
            PenTip.vue:1 read sharpen -> PenTip.vue:3 syntactic
            PenTip.vue:1 call width -> PenTip.vue:3 syntactic
            pen.ts:2 type Pen -> pen.ts:1 precise
        "#]],
    );
    let answers = [
        &["callers", "Lamp"][..],
        &["callers", "PenTip"],
        &["callers", "useInk"],
        &["callers", "dim"],
        &["def-use", "left", "dim"],
    ];
    expect![[r#"
        Callers of Lamp (Lamp.vue:1): 1 site
          Desk.vue:6  (top level)
        Callers of PenTip (PenTip.vue:3): 1 site
          Desk.vue:3  (top level)  [guess: name_only]
        Callers of useInk (pen.ts:3): 1 site
          Desk.vue:6  (top level)  [guess: name_only]
        Not ruled out: 1
          auto.ts:1  unbound  export const ink = useInk();
        Callers of dim (Lamp.vue:5)
          no callers found (syntactic)
        Not ruled out: 1
          Lamp.vue:2  string  b(@click="dim")
        Lamp.vue:5  def  function dim(level) { let left = level; return left }
          Lamp.vue:5  use  function dim(level) { let left = level; return left }
    "#]]
    .assert_eq(&answers.map(|it| sandbox.stdout(it)).concat());
}

#[test]
fn svelte_and_astro() {
    check_uses(
        r#"
//- pen.ts
export class Pen { draw() { return 1 } }
export const pens: Pen[] = [];
export function glow(node: unknown) {}
//- Tip.svelte
<b>tip</b>
//- Desk.svelte
<script lang="ts">
  import { glow, pens } from "./pen";
  import Tip from "./Tip.svelte";
</script>
{#each pens as pen, at (at)}
  {@const width = pen.draw()}
  <Tip title="a {glow('}')} b" use:glow on:click={() => pen.draw()} {width} />
{:else}
  it's empty
{/each}
{#snippet row(one)}{glow(one)}{/snippet}
{@render row(1)}
//- Page.astro
---
import { pens } from "./pen";
import Tip from "./Tip.svelte";
---
<ul class="{no}">{pens.map((pen) => <li>it's {pen.draw()}</li>)}</ul>
<Tip size={pens.length} />
"#,
        expect![[r#"
            Desk.svelte:5 read pens -> pen.ts:2 precise
            Desk.svelte:6 call draw -> pen.ts:1 precise
            Desk.svelte:7 call Tip -> Tip.svelte:1 precise
            Desk.svelte:7 call glow -> pen.ts:3 precise
            Desk.svelte:7 call glow -> pen.ts:3 precise
            Desk.svelte:7 call draw -> pen.ts:1 precise
            Desk.svelte:11 call glow -> pen.ts:3 precise
            Desk.svelte:12 call row -> Desk.svelte:11 syntactic
            Page.astro:5 read pens -> pen.ts:2 precise
            Page.astro:5 call draw -> pen.ts:1 precise
            Page.astro:6 call Tip -> Tip.svelte:1 precise
            Page.astro:6 read pens -> pen.ts:2 precise
            pen.ts:2 type Pen -> pen.ts:1 precise
        "#]],
    );
}

#[test]
fn a_launch_of_a_kernel_is_a_call() {
    check_uses(
        "
//- a.cu
__global__ void fill(int *cells) {}
template <int N> __global__ void blur(int *cells) {}
__host__ __device__ int blocks() { return 1; }
void run(int *cells) {
  fill<<<blocks(), 256>>>(cells);
  blur<3><<<1, dim3(2, 2), 0>>>(cells);
}
",
        expect![[r#"
            a.cu:5 call fill -> a.cu:1 precise
            a.cu:5 call blocks -> a.cu:3 precise
            a.cu:6 call blur -> a.cu:2 precise
        "#]],
    );
}
