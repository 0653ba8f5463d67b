// A plain static file server on a free loopback port, with no special headers, and with the site under a sub-path.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

export const siteFolder: string = process.env.WAVESTEP_SITE ?? "dist";
const PATH = "/some/where";

export interface Site {
  address: string;
  /** The paths within the site that were sent whole, once for each time. */
  sent: string[];
  close(): void;
}

export async function serve(folder: string, headers: Record<string, string> = {}): Promise<Site> {
  const files = sirv(folder, { dev: true, etag: true });
  const sent: string[] = [];
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${PATH}/`)) return void response.writeHead(404).end();
    const path = request.url.slice(PATH.length);
    request.url = path;
    response.setHeaders(new Map(Object.entries(headers)));
    response.on("finish", () => response.statusCode === 200 && sent.push(path));
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}/`,
    sent,
    close: () => server.close().closeAllConnections(),
  };
}
