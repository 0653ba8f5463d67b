// Which tab may write which stored record. The Rust side of this interface is src/app/tab.rs.

const PREFIX = "wavestep.record.";
/** How long the page before a reload gets to let go. */
const HANDOVER_MS = 2000;
const own = new Set<string>();

/** There are none outside HTTPS and loopback, and asking for them may throw where storage is denied. */
function lockManager(): LockManager | undefined {
  try {
    return navigator.locks;
  } catch {
    return undefined;
  }
}

const locks = lockManager();

/** Makes the record this tab's for as long as it lives, unless it is another's. */
export async function claim(id: string, wasOwn: boolean): Promise<boolean> {
  const options = wasOwn ? { signal: AbortSignal.timeout(HANDOVER_MS) } : { ifAvailable: true };
  const lock = (granted: (isOwn: boolean) => void): void => {
    const hold = (held: Lock | null): Promise<void> | undefined => {
      granted(held !== null);
      return held ? new Promise(() => {}) : undefined;
    };
    locks?.request(PREFIX + id, options, hold).catch(() => granted(false));
  };
  // Without locks, any other tab may have the record.
  if (own.has(id) || (locks ? await new Promise(lock) : wasOwn)) own.add(id);
  return own.has(id);
}

/** The records that any tab has claimed. */
export async function claimed(): Promise<string[]> {
  const held = (await locks?.query().catch(() => undefined))?.held ?? [];
  return [...own, ...held.map(({ name = "" }) => name.replace(PREFIX, ""))];
}
