// What the workshop file holds. See build.ts.

/** In a page, this and a path stand for an asset's data address. */
export const ASSET = 'packed-asset:';

export interface Packed {
  /** HTML, by path in the site. */
  pages: Record<string, string>;
  /** Data addresses, by path in the site. */
  assets: Record<string, string>;
}
