// Asks CesiumJS for terrain heights.
//
//   node oracle.js JOB POINTS HEIGHTS
//
// JOB is JSON: {tileset, level, timed?, drawn?, custom?}. POINTS holds float64 longitudes, then as
// many latitudes. HEIGHTS gets a float64 for each point, NaN where Cesium has none.

import fs from "node:fs";
import zlib from "node:zlib";
import * as Cesium from "cesium";

const job = JSON.parse(process.argv[2]);
const points = new Float64Array(new Uint8Array(fs.readFileSync(process.argv[3])).buffer);
const count = points.length / 2;

function readTile(path) {
  const bytes = fs.readFileSync(path);
  const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;
  return gzipped ? zlib.gunzipSync(bytes) : bytes;
}

// Requests are served from disk, inside the process and without throttling.
Cesium.RequestScheduler.throttleRequests = false;
Cesium.Resource._Implementations.loadWithXhr = (url, type, method, data, headers, deferred) => {
  const path = decodeURIComponent(new URL(url).pathname);
  if (!fs.existsSync(path)) {
    deferred.reject(new Cesium.RequestErrorEvent(404));
  } else if (type === "arraybuffer") {
    deferred.resolve(new Uint8Array(readTile(path)).buffer);
  } else {
    deferred.resolve(fs.readFileSync(path, "utf8"));
  }
};

function customProvider({ array, width, height, structure }) {
  return {
    tilingScheme: new Cesium.GeographicTilingScheme(),
    async requestTileGeometry(x, y, level) {
      const bytes = readTile(`${job.tileset}/${level}/${x}/${2 ** level - 1 - y}.terrain`);
      const buffer = new globalThis[array](new Uint8Array(bytes).buffer);
      return new Cesium.HeightmapTerrainData({ buffer, width, height, structure });
    },
  };
}

// Cesium draws Mercator rows evenly in metres, so this interpolates in the tile's native rectangle.
async function sampleAsDrawn(provider, level, positions) {
  const scheme = provider.tilingScheme;
  const tiles = new Map();
  for (const position of positions) {
    const xy = scheme.positionToTileXY(position, level);
    if (!xy) continue;
    const key = xy.toString();
    if (!tiles.has(key)) {
      tiles.set(key, await provider.requestTileGeometry(xy.x, xy.y, level).catch(() => undefined));
    }
    const { x, y } = scheme.projection.project(position);
    const rectangle = scheme.tileXYToNativeRectangle(xy.x, xy.y, level);
    position.height = tiles.get(key)?.interpolateHeight(rectangle, x, y);
  }
}

const here = [0, 0];
const positionOf = (i, [east, north]) =>
  Cesium.Cartographic.fromDegrees(points[i] + east, points[count + i] + north, NaN);

async function sampleInto(heights, provider, level, indices, nudge) {
  const positions = indices.map((i) => positionOf(i, nudge));
  await (job.drawn ? sampleAsDrawn : Cesium.sampleTerrain)(provider, level, positions);
  indices.forEach((i, k) => (heights[i] = positions[k].height ?? NaN));
}

const open = () =>
  job.custom
    ? customProvider(job.custom)
    : Cesium.CesiumTerrainProvider.fromUrl(`http://localhost${encodeURI(job.tileset)}`);

const heights = new Float64Array(count).fill(NaN);
let unanswered = [...heights.keys()];
if (job.timed) {
  const positions = unanswered.map((i) => positionOf(i, here));
  const start = performance.now();
  await Cesium.sampleTerrain(await open(), job.level, positions);
  console.log((performance.now() - start) / 1000);
  positions.forEach((position, i) => (heights[i] = position.height ?? NaN));
} else {
  // The deepest tile that touches a point answers, so a hair to each side is tried before a parent.
  const e = 2e-13;
  const nudges = [here, [-e, 0], [e, 0], [0, e], [0, -e], [-e, e], [e, e], [-e, -e], [e, -e]];
  const provider = await open();
  for (let level = job.level; level >= 0; --level) {
    for (const nudge of nudges) {
      const tileOf = (i, shift) =>
        String(provider.tilingScheme.positionToTileXY(positionOf(i, shift), level));
      const asked = unanswered.filter((i) => nudge === here || tileOf(i, nudge) !== tileOf(i, here));
      await sampleInto(heights, provider, level, asked, nudge);
      unanswered = unanswered.filter((i) => Number.isNaN(heights[i]));
    }
  }
}
fs.writeFileSync(process.argv[4], heights);
