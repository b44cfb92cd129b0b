// Looks up time zone offsets in the host's `Intl`, so no zone database ships. The core caches them.

const FORMATS_KEPT = 100;
const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(timeZone: string): Intl.DateTimeFormat | undefined {
  if (formats.has(timeZone)) return formats.get(timeZone);
  if (formats.size === FORMATS_KEPT) formats.clear();
  try {
    formats.set(
      timeZone,
      new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }),
    );
  } catch {
    // The zone is unknown.
  }
  return formats.get(timeZone);
}

/** How many seconds `zone` is ahead of UTC at `epochMs`, or undefined for an unknown zone. */
export function zoneOffset(zone: string, epochMs: number): number | undefined {
  const shown = formatFor(zone)?.format(epochMs);
  if (shown === undefined) return undefined;
  const [, sign, hours = 0, minutes = 0, rest = 0] = /GMT(.)(\d+):(\d+):?(\d*)/.exec(shown) ?? [];
  const seconds = Number(hours) * 3600 + Number(minutes) * 60 + Number(rest);
  return sign === '+' ? seconds : 0 - seconds;
}
