// A plain static file server on a free loopback port, with no special headers, and with the site under a sub-path.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

export const siteFolder: string = process.env.WAVESTEP_SITE ?? "dist";
const PATH = "/some/where";

export interface Site {
  address: string;
  close(): void;
}

export async function serve(folder: string): Promise<Site> {
  const files = sirv(folder, { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${PATH}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(PATH.length);
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}/`,
    close: () => server.close().closeAllConnections(),
  };
}
