// Runs a script under MicroPython's 32-bit WebAssembly build: node wasm_micropython.mjs BUILD_FOLDER SCRIPT
// The working folder is copied in first, and new files are copied back.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [build, script] = process.argv.slice(2);
const { loadMicroPython } = await import(pathToFileURL(path.join(build, "micropython.mjs")));
const micropython = await loadMicroPython({ heapsize: 64 << 20 });
micropython.FS.mkdir("/board");
micropython.FS.chdir("/board");
for (const name of fs.readdirSync(".", { recursive: true })) {
  if (fs.statSync(name).isDirectory()) micropython.FS.mkdirTree(`/board/${name}`);
  else micropython.FS.writeFile(name, fs.readFileSync(name));
}
try {
  micropython.runPython(fs.readFileSync(script, "utf8"));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
for (const name of micropython.FS.readdir(".")) {
  if (!fs.existsSync(name)) fs.writeFileSync(name, micropython.FS.readFile(name));
}
