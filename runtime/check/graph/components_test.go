package graph

import "testing"

func TestComponentsAreInTheGraph(t *testing.T) {
	g := load(t, `
-- package.json --
{}
-- src/main.ts --
import App from './App.vue'
-- src/App.vue --
<template>
  <p>import nothing from './prose'</p>
  <!-- <script>import './commented'</script> -->
</template>
<script setup lang="ts" generic="T extends Map<string, number>">
import { store } from '@/store'
const count = <number>store.count

const Late = () => import('./Late.vue')
</script>
-- src/Late.vue --
<script src="./late.js" />
<template><p>café</p></template>
<script>import './store'</script>
-- src/late.js --
-- src/store.ts --
import App from './App.vue'
-- src/routes/+page.svelte --
`+"\ufeff<script module>\r\n// nothing\r\n</script>\r\n<script>\r\nimport { price } from '$lib/price'\r\n"+`
-- src/lib/price.ts --
-- src/prose.ts --
-- src/commented.ts --
-- src/components/Registered.vue --
<template><p /></template>
`)
	equal(t, "App", targets(g, "src/App.vue"), []string{"src/store.ts", "src/Late.vue"})
	equal(t, "Late", targets(g, "src/Late.vue"), []string{"src/late.js", "src/store.ts"})
	equal(t, "the line of an import", g.Imports("src/App.vue")[1].Line, 9)
	equal(t, "a half-written page", g.Dependents("src/lib/price.ts"), []string{"src/routes/+page.svelte"})
	equal(t, "cycles", cyclesOf(g.Graph), [][]string{{"src/App.vue", "src/store.ts"}, {"src/Late.vue", "src/store.ts", "src/App.vue"}})
	equal(t, "orphans", g.Orphans(g.Entries(nil)), []string{})
	equal(t, "gaps", len(g.Gaps), 0)
}
