// Opens a page of cesium-terrain serve in Chromium, and prints what happened as JSON.
// Usage: node browser.js URL SCREENSHOT [JSON list of longitudes and latitudes, for MapLibre]
import puppeteer from "puppeteer-core";

const [url, screenshot, places = "[]"] = process.argv.slice(2);
const browser = await puppeteer.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-proxy-server", "--no-sandbox",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  defaultViewport: { width: 360, height: 240 },
});
try {
  const page = await browser.newPage();
  const failures = [];
  let tiles = 0;
  page.on("pageerror", (error) => failures.push(error.message));
  page.on("requestfailed", (request) => {
    // Both viewers cancel tiles that they no longer need.
    if (request.failure().errorText !== "net::ERR_ABORTED") failures.push(request.url());
  });
  page.on("response", (response) => {
    if (response.status() >= 400) failures.push(response.url());
    tiles += /\/\d+\/\d+\/\d+\./.test(response.url());
  });
  await page.goto(url);
  await page.waitForSelector("body[data-ready], #failed li", { timeout: 120_000 });
  await page.mouse.move(180, 125);
  await page.screenshot({ path: screenshot });
  const shown = await page.evaluate(() => ({
    cursor: document.getElementById("height").textContent,
    listed: document.getElementById("failed").textContent,
  }));
  const heights = await page.evaluate(
    (all) => all.map((place) => map.terrain.getElevationForLngLatZoom(
      new (map.getCenter().constructor)(...place), map.getSource("terrain").maxzoom)),
    JSON.parse(places));
  console.log(JSON.stringify({ failures, tiles, heights, ...shown }));
} finally {
  await browser.close();
}
