// Unpacks a PMTiles archive with npm's reader. Usage: node pmtiles.js ARCHIVE FOLDER z/x/y...
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { PMTiles } from "pmtiles";

const [path, folder, ...tiles] = process.argv.slice(2);
const file = new Uint8Array(readFileSync(path));
const archive = new PMTiles({
  getKey: () => path,
  getBytes: async (offset, size) => ({ data: file.slice(offset, offset + size).buffer }),
});
for (const tile of tiles) {
  const { data } = await archive.getZxy(...tile.split("/").map(Number));
  mkdirSync(dirname(`${folder}/${tile}`), { recursive: true });
  writeFileSync(`${folder}/${tile}`, new Uint8Array(data));
}
console.log(JSON.stringify({ header: await archive.getHeader(), metadata: await archive.getMetadata() }));
