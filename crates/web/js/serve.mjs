// `node serve.mjs FOLDER PORT`: the static file server of `cargo xtask serve`. It ends when its input closes.

import { createServer } from "node:http";
import sirv from "sirv";

const [folder, port] = process.argv.slice(2);
createServer(sirv(folder, { dev: true, etag: true })).listen(Number(port), "127.0.0.1", () => {
  console.log(`Wavestep is at http://127.0.0.1:${port}/ until you press Ctrl-C.`);
});
process.stdin.on("end", () => process.exit()).resume();
