// The style sheet of a study's report.
#pragma once

namespace cesium_terrain {

inline constexpr const char* report_style = R"css(
@page { margin: 15mm }
* { print-color-adjust: exact; -webkit-print-color-adjust: exact; box-sizing: border-box }
body { font: 10pt/1.45 system-ui, sans-serif; color: #1d2026; background: white; max-width: 180mm; margin: 0 auto }
@media screen { body { font-size: 11pt; max-width: 60em; padding: 2em 1em } }
h1 { font-size: 2em; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.3em; margin: 1.5em 0 .4em; border-bottom: 1px solid #c9ccd3; break-after: avoid }
h3 { font-size: 1.05em; margin: 1em 0 .3em; break-after: avoid }
.place, figcaption, .note { color: #555b66 }
.finding { font-size: 1.15em; border-left: 4px solid #e8590c; padding-left: .8em }
table { border-collapse: collapse; width: 100%; margin: .6em 0; font-size: .92em }
th, td { text-align: left; padding: .22em .5em; border-bottom: 1px solid #e3e5ea; vertical-align: top }
td { overflow-wrap: break-word; max-width: 30em }
th { vertical-align: bottom; border-color: #8b909b }
.number { text-align: right; font-variant-numeric: tabular-nums }
tr, figure { break-inside: avoid }
mark { background: #ffe0c7; font-weight: 600; padding: 0 .25em }
figure { margin: .5em 0; font-size: .92em }
svg { display: block; width: 100%; border: 1px solid #8b909b; font-family: inherit }
.moments { display: grid; grid-template-columns: repeat(3, 1fr); gap: 0 .6em; break-inside: avoid }
.moments figure { margin: .2em 0; font-size: .8em }
.legend { margin: .3em 0; break-after: avoid }
.legend span { white-space: nowrap; margin-right: .6em }
.legend i { display: inline-block; width: 1.3em; height: .9em; margin-right: .3em; border: 1px solid #8b909b; vertical-align: -.1em }
.legend i.area { border: 2px solid #00795f }
.legend i.trees { background: radial-gradient(#4f8a55 35%, white 45%) 0 0 / 4px 4px }
path.area { fill: none; stroke: #00795f }
svg g { stroke-width: .8; font-size: 7.5px; text-anchor: middle }
svg rect { fill: white; opacity: .85 }
.scale path { fill: none; stroke: black }
.name text { font-size: 6.5px; text-anchor: middle; paint-order: stroke; stroke: #fff; stroke-width: 1.6px }
.label circle { fill: white; stroke: black }
.label text { font-weight: 700 }
)css";

}  // namespace cesium_terrain
