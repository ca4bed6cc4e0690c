// Counts the triangles that Delatin needs for grids of heights.
//
//   node delatin.js GRIDS WIDTH HEIGHT MAX_ERROR
//
// GRIDS holds the grids one after another, as doubles.
import { readFileSync } from "node:fs";
import Delatin from "delatin";

const [width, height, maxError] = process.argv.slice(3).map(Number);
const heights = new Float64Array(new Uint8Array(readFileSync(process.argv[2])).buffer);
let triangles = 0;
for (let first = 0; first < heights.length; first += width * height) {
  const mesh = new Delatin(heights.subarray(first, first + width * height), width, height);
  mesh.run(maxError);
  triangles += mesh.triangles.length / 3;
}
console.log(triangles);
