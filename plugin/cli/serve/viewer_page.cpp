#include "plugin/cli/serve/viewer_page.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"

namespace cesium_terrain {
namespace {

constexpr std::array viewer_releases = {"https://cdn.jsdelivr.net/npm/cesium@1.140.0/Build/Cesium",
                                        "https://cdn.jsdelivr.net/npm/maplibre-gl@6.25.0/dist"};

constexpr const char* page_start = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>cesium-terrain serve</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>
html, body, #map { margin: 0; height: 100%; overflow: hidden; background: #cfdfee; font: 14px system-ui, sans-serif }
#panel { position: absolute; z-index: 2; top: 10px; left: 10px; max-width: 40em; padding: 8px 12px;
         background: #fffe; border-radius: 6px; box-shadow: 0 1px 4px #0005; line-height: 1.7 }
#panel a { margin-right: .8em } #panel a.shown { color: inherit; font-weight: bold; text-decoration: none }
#failed { margin: 0; padding-left: 1.2em; max-height: 12em; overflow: auto; color: #a00 }
</style>
<div id="map"></div>
<div id="panel">
<a id="cesium" href="?viewer=cesium">CesiumJS</a><a id="maplibre" href="?viewer=maplibre">MapLibre</a>
<label><input id="wireframe" type="checkbox"> Wireframe</label>
<div id="height">Point at the ground for its height.</div><ul id="failed"></ul>
</div>
<script type="module">
)";

constexpr const char* page_script = R"js(
const [west, south, eastOr180, north] = given.bounds;
const east = eastOr180 < west ? eastOr180 + 360 : eastOr180;
const element = (id) => document.getElementById(id);
const add = (parent, tag, fields) => parent.appendChild(Object.assign(document.createElement(tag), fields));
const fail = (text) => element("failed").children.length < 100 && add(element("failed"), "li", { textContent: text });
const tell = (lon, lat, height, datum) => element("height").textContent =
  `${height.toFixed(1)} m above ${datum} at ${lon.toFixed(5)}, ${lat.toFixed(5)}`;
const ready = () => document.body.dataset.ready = "yes";

async function cesium() {
  window.CESIUM_BASE_URL = given.viewers[0] + "/";
  add(document.head, "link", { rel: "stylesheet", href: CESIUM_BASE_URL + "Widgets/widgets.css" });
  await new Promise((onload, failed) => add(document.head, "script", {
    src: CESIUM_BASE_URL + "Cesium.js", onload, onerror: () => failed(new Error("CesiumJS did not load")) }));
  const terrainProvider = await Cesium.CesiumTerrainProvider.fromUrl("/cesium/", { requestVertexNormals: true, requestWaterMask: true });
  terrainProvider.errorEvent.addEventListener((e) => fail(`${e.level}/${e.x}/${e.y}: ${e.message}`));
  const { scene, camera, canvas } = new Cesium.CesiumWidget("map", {
    terrainProvider, baseLayer: false, skyBox: false, skyAtmosphere: false, msaaSamples: 1, requestRenderMode: true });
  const { globe } = scene;
  const box = Cesium.Rectangle.fromDegrees(west, south, eastOr180, north);
  const middle = Cesium.Rectangle.center(box);
  await Cesium.sampleTerrain(terrainProvider, Math.min(12, terrainProvider.availability?.computeMaximumLevelAtPosition(middle) ?? 8), [middle]);
  const sphere = Cesium.BoundingSphere.fromRectangle3D(box, undefined, middle.height ?? 0);
  const isWorld = sphere.radius > 3e6;
  // The light comes from the north-west of the data, as on a map.
  scene.light = new Cesium.DirectionalLight({ direction: Cesium.Matrix4.multiplyByPointAsVector(
    Cesium.Transforms.eastNorthUpToFixedFrame(Cesium.Cartographic.toCartesian(middle)),
    new Cesium.Cartesian3(0.66, -0.44, -0.61), new Cesium.Cartesian3()) });
  scene.backgroundColor = Cesium.Color.fromCssColorString("#cfdfee");
  Object.assign(globe, { enableLighting: true, showGroundAtmosphere: false, baseColor: Cesium.Color.WHEAT,
    lambertDiffuseMultiplier: 0.85, vertexShadowDarkness: 0.18 });
  if (!terrainProvider.hasVertexNormals) {
    // Cesium cannot light such tiles, so each triangle is shaded by its own slope.
    globe.material = new Cesium.Material({ fabric: { source: `czm_material czm_getMaterial(czm_materialInput given) {
      czm_material made = czm_getDefaultMaterial(given);
      vec3 normal = normalize(cross(dFdx(given.positionToEyeEC), dFdy(given.positionToEyeEC)));
      made.diffuse = vec3(0.82, 0.71, 0.55) * (0.3 + 0.9 * max(0.0, dot(normal, czm_lightDirectionEC)));
      return made; }` } });
    globe.enableLighting = false;
  }
  if (!isWorld) {
    camera.viewBoundingSphere(sphere, new Cesium.HeadingPitchRange(0, -0.6, 2.2 * sphere.radius));
    camera.lookAtTransform(Cesium.Matrix4.IDENTITY);
  }
  canvas.onpointermove = (e) => {
    const hit = globe.pick(camera.getPickRay(new Cesium.Cartesian2(e.offsetX, e.offsetY)), scene);
    const at = hit && Cesium.Cartographic.fromCartesian(hit);
    if (at) tell(Cesium.Math.toDegrees(at.longitude), Cesium.Math.toDegrees(at.latitude), at.height, "the ellipsoid");
  };
  element("wireframe").onchange = (e) => {
    globe._surface.tileProvider._debug.wireframe = e.target.checked;
    scene.requestRender();
  };
  globe.tileLoadProgressEvent.addEventListener((waiting) => waiting || ready());
}

async function maplibre() {
  add(document.head, "link", { rel: "stylesheet", href: given.viewers[1] + "/maplibre-gl.css" });
  const { Map } = await import(given.viewers[1] + "/maplibre-gl.mjs");
  const source = { type: "raster-dem", url: location.origin + "/maplibre/tiles.json" };
  const map = window.map = new Map({
    container: "map", bounds: [west, Math.max(south, -85), east, Math.min(north, 85)], maxPitch: 80,
    fitBoundsOptions: { pitch: east - west > 30 ? 0 : 50, padding: 90 },
    style: { version: 8, sources: { terrain: source, shade: source }, terrain: { source: "terrain" }, layers: [
      { id: "ground", type: "background", paint: { "background-color": "tan" } },
      { id: "shade", type: "hillshade", source: "shade", paint: { "hillshade-illumination-anchor": "map" } }] } });
  map.on("error", (e) => fail(e.error.message));
  map.on("mousemove", ({ lngLat }) => tell(lngLat.lng, lngLat.lat, map.queryTerrainElevation(lngLat) ?? NaN, "sea level"));
  // MapLibre has no wireframe, so it outlines its tiles.
  element("wireframe").onchange = (e) => map.showTileBoundaries = e.target.checked;
  map.once("idle", ready);
}

const viewer = new URLSearchParams(location.search).get("viewer") === "maplibre" ? maplibre : cesium;
element(viewer.name).className = "shown";
viewer().catch((error) => fail(error.message ?? String(error)));
</script>
)js";

}  // namespace

std::string viewer_page(const LonLatBox& data, bool has_local_viewers) {
    Json given = {{"bounds", {data.west_deg, data.south_deg, data.east_deg, data.north_deg}}};
    for (std::size_t i = 0; i < viewer_folders.size(); ++i) {
        given["viewers"][i] =
            has_local_viewers ? concat("/viewers/", viewer_folders[i]) : viewer_releases[i];
    }
    return concat(page_start, "const given = ", given.dump(), ';', page_script);
}

}  // namespace cesium_terrain
