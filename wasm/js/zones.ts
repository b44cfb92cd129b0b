// Time zones' offsets, from the host's `Intl`: no zone database ships.

const DAY = 86_400_000;
const ZONES_KEPT = 1_000;
const DAYS_KEPT = 10_000;

/** One zone's offsets. `Intl` takes microseconds an answer, so they are kept by the day. */
class Zone {
  readonly #format: Intl.DateTimeFormat;
  readonly #days = new Map<number, { before: number; change: number; after: number }>();

  constructor(timeZone: string) {
    this.#format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  }

  offsetAt(time: number): number {
    const start = Math.floor(time / DAY) * DAY;
    let day = this.#days.get(start);
    if (!day) {
      if (this.#days.size === DAYS_KEPT) this.#days.clear();
      this.#days.set(start, (day = this.#survey(start)));
    }
    return time < day.change ? day.before : day.after;
  }

  /** No zone has changed its offset twice in a day, so one search finds the change. */
  #survey(start: number) {
    let [earlier, change] = [start, start + DAY];
    const [before, after] = [this.#ask(earlier), this.#ask(change)];
    while (before !== after && change - earlier > 1) {
      const middle = Math.floor((earlier + change) / 2);
      if (this.#ask(middle) === before) earlier = middle;
      else change = middle;
    }
    return { before, change, after };
  }

  #ask(time: number): number {
    const parts = /GMT([+\-−])(\d+):(\d+)(?::(\d+))?/.exec(this.#format.format(time));
    if (!parts) return 0;
    const seconds = Number(parts[2]) * 3600 + Number(parts[3]) * 60 + Number(parts[4] ?? 0);
    return parts[1] === '+' ? seconds : -seconds;
  }
}

const zones = new Map<string, Zone | undefined>();

function find(name: string): Zone | undefined {
  try {
    return new Zone(name);
  } catch {
    return undefined;
  }
}

/** How many seconds `zone` is ahead of UTC at `epochMs`, or undefined for an unknown zone. */
export function zoneOffset(zone: string, epochMs: number): number | undefined {
  if (!zones.has(zone)) {
    if (zones.size === ZONES_KEPT) zones.clear();
    zones.set(zone, find(zone));
  }
  return zones.get(zone)?.offsetAt(epochMs);
}
