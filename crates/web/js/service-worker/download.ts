// One release's files on their way from the server. Each is fetched once, for the page and for the cache alike.

/** From bundle.mjs: all of the site's files, and those that a first step needs. */
declare const FILES: string[];
declare const FIRST_FILES: string[];
/** The type and the text of the few small ones that a page loads before it has a service worker. */
declare const BUILT_IN: Record<string, [string, string]>;

/** Fetching the other files takes processor time from a page that is starting, which it has done after about this long. */
const START_MS = 1500;

export class Download {
  private readonly files: Map<string, string>;
  private readonly responses = new Map<string, Promise<Response>>();

  constructor(private readonly scope: string) {
    this.files = new Map(FILES.map((file) => [this.addressOf(file), file]));
  }

  has(address: string): boolean {
    return this.files.has(address);
  }

  /** Its body streams as it arrives. */
  async get(address: string): Promise<Response> {
    const response = this.responses.get(address) ?? this.fetch(address);
    this.responses.set(address, response);
    return (await response).clone();
  }

  /** Gives all addresses, once their files are here. What the page does not wait for has the line after what it does. */
  async all(): Promise<string[]> {
    await this.fetchWhole(FIRST_FILES);
    await new Promise((resolve) => setTimeout(resolve, START_MS));
    await this.fetchWhole(FILES);
    return [...this.files.keys()];
  }

  private async fetchWhole(files: string[]): Promise<void> {
    await Promise.all(files.map(async (file) => (await this.get(this.addressOf(file))).arrayBuffer()));
  }

  /** A page is kept under its folder's address, because some servers redirect index.html there. */
  private addressOf(file: string): string {
    return new URL(file.replace(/(^|\/)index\.html$/, "$1"), this.scope).href;
  }

  private async fetch(address: string): Promise<Response> {
    const builtIn = BUILT_IN[this.files.get(address) ?? ""];
    if (builtIn) return new Response(builtIn[1], { headers: { "Content-Type": builtIn[0] } });
    // "no-cache" asks the server, so that no file is an earlier release's.
    const response = await fetch(address, { cache: "no-cache" });
    if (!response.ok) throw new Error(`the server answered ${response.status} for ${address}`);
    return response;
  }
}
