// A slow connection in front of a site. The browser's own throttling would leave its workers out.

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";

const PACKET_BYTES = 16_384;

/** The site's address by way of a line that all connections share. Each request takes a round trip longer. */
export async function throttle(site: string, megabits: number, roundTripMs: number): Promise<[string, () => void]> {
  const address = new URL(site);
  const port = Number(address.port);
  /** When all that is on the line will have arrived. */
  let free = 0;
  const line = createServer({ noDelay: true }, async (browser) => {
    const server = connect(port, "127.0.0.1");
    browser.on("data", (request) => setTimeout(roundTripMs).then(() => server.write(request)));
    browser.on("error", () => {}).on("close", () => server.destroy());
    try {
      for await (const data of server) {
        for (let at = 0; at < data.length; at += PACKET_BYTES) {
          const packet = data.subarray(at, at + PACKET_BYTES);
          // A timer that is late does not slow the line.
          free = Math.max(free, performance.now() - 2) + (8 * packet.length) / megabits / 1000;
          await setTimeout(Math.ceil(free - performance.now()));
          browser.write(packet);
        }
      }
    } catch {
      // The browser has closed the connection.
    }
    browser.end();
  });
  await once(line.listen(0, "127.0.0.1"), "listening");
  address.port = String((line.address() as AddressInfo).port);
  return [address.href, () => line.close()];
}
