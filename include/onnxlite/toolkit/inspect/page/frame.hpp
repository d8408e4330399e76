// The page's styles and fixed elements. The scripts are in several files because MSVC limits a literal to 16 KB.
#pragma once

namespace onnxlite::detail {

inline constexpr char page_frame[] = R"page(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Model</title>
<style>
* { box-sizing: border-box; }
body { margin: 0; height: 100vh; display: grid; grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr) auto auto;
       font: 13px Helvetica, Arial, sans-serif; color: #1c2228; background: #f7f8fa; }
header, footer { grid-column: 1 / -1; display: flex; flex-wrap: wrap; gap: 6px 8px; align-items: center;
                 padding: 7px 12px; background: #fff; }
header { border-bottom: 1px solid #d5dae0; }
footer { border-top: 1px solid #d5dae0; font-size: 11px; color: #55606c; }
h1 { flex: 1; margin: 0; font-size: 15px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
input, button { font: inherit; padding: 5px 10px; border: 1px solid #b9c1ca; border-radius: 5px; background: #fff; }
input { width: 290px; max-width: 40vw; }
button { cursor: pointer; }
button:hover { background: #eceef1; }
.legend { flex: 1; }
.legend span { display: inline-block; margin-right: 4px; padding: 2px 7px; border-radius: 3px; color: #1c2228; }

.picture { width: 100%; height: 100%; cursor: grab; touch-action: none; user-select: none; }
.picture text { font-size: 10px; fill: #1c2228; white-space: pre; pointer-events: none; }
.picture .title { font-size: 12px; font-weight: bold; text-anchor: middle; }
.picture .name { fill: #66717d; }
.picture .aside { fill: #8e3f6d; }
.picture .label { text-anchor: middle; fill: #3d4650; stroke: #f7f8fa; stroke-width: 5px; stroke-linejoin: round;
                  paint-order: stroke; }
.picture .caption { font-size: 12px; font-weight: bold; fill: #8e3f6d; }
.box { cursor: pointer; }
.body { fill: #fff; }
.border { fill: none; stroke: #6b7480; }
.input > .body, .output > .body { fill: #dfe3e8; }
.elsewhere > .border { stroke-dasharray: 3 2; }
.elsewhere > .title { font-size: 10px; font-weight: normal; }
.frame { fill: #f7f8fa; stroke: #c77fa9; }
.wire { fill: none; stroke: #78828e; stroke-width: 1.2; }
.box:hover > .border { stroke: #1c2228; stroke-width: 2; }
.box.match > .border { stroke: #e8890c; stroke-width: 4; }
.box.selected > .border { stroke: #0b5fd6; stroke-width: 4; }
.wire.selected { stroke: #0b5fd6; stroke-width: 2.5; }
.far text { display: none; }

.map { position: relative; width: 96px; border-left: 1px solid #d5dae0; background: #fff; cursor: pointer;
       overflow: hidden; touch-action: none; }
.map canvas { position: absolute; width: 100%; height: 100%; }
.map div { position: absolute; min-height: 4px; min-width: 4px; border: 1px solid #0b5fd6; background: #0b5fd622;
           pointer-events: none; }

aside { width: 340px; max-width: 40vw; padding: 4px 14px 14px; overflow-y: auto; overflow-wrap: anywhere;
        border-left: 1px solid #d5dae0; background: #fff; }
aside h2 { margin: 10px 0 4px; font-size: 17px; }
aside h3 { margin: 16px 0 4px; font-size: 11px; text-transform: uppercase; letter-spacing: .05em; color: #66717d; }
aside .row { padding: 5px 0; border-top: 1px solid #eceef1; }
aside .detail { margin-top: 2px; font-size: 12px; color: #55606c; }
aside a { color: #0b5fd6; cursor: pointer; }
aside a:hover { text-decoration: underline; }
</style>
</head>
<body>
<header>
  <h1></h1>
  <span id="count"></span>
  <input id="search" type="search" placeholder="Search operators, nodes and values ( / )" aria-label="Search">
  <button id="colours" hidden>Colour by family</button>
  <button id="zoom-out" aria-label="Zoom out">&minus;</button>
  <button id="zoom-in" aria-label="Zoom in">+</button>
  <button id="fit">Fit</button>
</header>
<svg id="picture" class="picture"><g id="world"></g></svg>
<div id="map" class="map"><canvas></canvas><div></div></div>
<aside id="panel"></aside>
<footer>
  <div id="legend" class="legend"></div>
  Drag or scroll to pan. Ctrl + scroll, pinch, + and &minus; zoom. Click a node for its details.
</footer>
)page";

}  // namespace onnxlite::detail
